"""Checks for rules of the kinds that projects' guides hold."""

NEVER = [{"on": ["prompt"], "keywords": ["never said"]}]


def add_check(project, topic, check, **keys):
    """A memory that only its check can bring."""
    project.remember(topic, triggers=NEVER, check={"say": f"Say of {topic}."} | check, **keys)


def found(project, *options):
    """The place of each finding of `check`."""
    findings = project.dd_json("check", *options, code=None)
    return [f"{each['path']}:{each['line']}" for each in findings]


def _calls(method):
    return {"has": {"stopBy": "end", "kind": "field_identifier", "regex": f"^({method})$"}}


PARALLEL_TESTS = {
    "paths": ["**/*_test.go"],
    "if_syntax": {
        "kind": "function_declaration",
        "all": [
            {"has": {"field": "name", "regex": "^Test"}},
            {"has": {"field": "parameters", "regex": r"\*testing\.T\b"}},
        ],
        "not": _calls("Parallel|Setenv|Chdir"),
    },
    "examples": {
        "violates": "func TestA(t *testing.T) {\n\trun()\n}",
        "passes": "func TestA(t *testing.T) {\n\tt.Parallel()\n}",
    },
}
DESCRIBED_ROUTES = {
    "paths": ["**/api/**/*.py"],
    "if_syntax": {
        "kind": "call",
        "inside": {"kind": "decorator"},
        "has": {"field": "function", "regex": r"router\.(get|post|put|patch|delete)$"},
        "not": {
            "has": {
                "field": "arguments",
                "has": {"kind": "keyword_argument", "regex": "^response_description\\b"},
            }
        },
    },
    "examples": {
        "violates": "@router.get('/')\ndef a(): ...",
        "passes": "@router.get('/', response_description='A')\ndef a(): ...",
    },
}


def never_imports(paths, top, package):
    """No file in `paths` imports `top.package`, however the import is spelled."""
    module = {"field": "module_name", "regex": rf"^({top}\.|\.\.+){package}\b"}
    parent = {"field": "module_name", "regex": rf"^({top}|\.\.+)$"}
    named = {"kind": "dotted_name", "stopBy": "end"}
    return {
        "paths": paths,
        "if_syntax": {
            "any": [
                {"kind": "import_statement", "has": named | {"regex": rf"^{top}\.{package}\b"}},
                {"kind": "import_from_statement", "has": module},
                {
                    "kind": "import_from_statement",
                    "all": [{"has": parent}, {"has": named | {"regex": f"^{package}$"}}],
                },
            ]
        },
        "examples": {"violates": f"import {top}.{package}", "passes": f"import {top}.other"},
    }
