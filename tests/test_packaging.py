"""Each package works with what it declares, and the bundle is all of them together."""

import ast
import json
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from deltadictum_core.extensions import DEPENDENCIES, PACKAGES
from deltadictum_hooks.install.hosts import HOSTS
from tests.support.hook import hook_argv, recorded
from tests.support.marks import needs_ast_grep
from tests.support.project import REPOSITORY
from tests.support.sources import MEMBERS, imported_names, modules

BELOW = {
    "core": set(),
    "hooks": {"core"},
    "capture": {"core"},
    "lsp": {"core"},
    "eval": {"core", "hooks"},
}
# The modules that may name a package above theirs in a string, having first looked for it.
BRIDGES = {
    "capture": {
        "deltadictum_hooks/capture.py",
        "deltadictum_hooks/diagnosis/recording.py",  # Borrows its redaction.
        "deltadictum_hooks/bundle.py",  # These two only find its folder.
        "deltadictum_hooks/install/launcher.py",
    },
}
REGISTRY = "deltadictum_core/extensions.py"


def pyproject(folder):
    return tomllib.loads((REPOSITORY / folder / "pyproject.toml").read_text("utf-8"))


def requirements(folder):
    """Each requirement with its extra, or with "" when it always holds."""
    project = pyproject(folder)["project"]
    lists = {"": project["dependencies"]} | project.get("optional-dependencies", {})
    return {(extra, Requirement(line)) for extra, lines in lists.items() for line in lines}


def members_named(nodes):
    """The packages that a string names as `import_module` would take them."""
    texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
    found = [re.fullmatch(r"deltadictum_([a-z]+)([.:][\w.:]*)?", text) for text in texts]
    return {match[1] for match in found if match}


@pytest.mark.parametrize("member", MEMBERS)
def test_a_package_imports_only_those_below_it(member):
    allowed = {member, *BELOW[member]}
    for path, nodes in modules(member).items():
        names = imported_names(nodes)
        imported = {it for it in MEMBERS if f"deltadictum_{it}" in names}
        bridged = {it for it in MEMBERS if path == REGISTRY or path in BRIDGES.get(it, ())}
        assert imported <= allowed, path
        assert members_named(nodes) <= allowed | bridged, path


@pytest.mark.parametrize("member", MEMBERS)
def test_a_package_declares_what_it_imports_and_no_more(member):
    names = set().union(*map(imported_names, modules(member).values()))
    names -= {*sys.stdlib_module_names, f"deltadictum_{member}"}
    known = packages_distributions()

    needed = {canonicalize_name(known.get(name, [name])[0]) for name in names}

    assert {each.name for _, each in requirements(f"packages/dd-{member}")} == needed


@needs_ast_grep
def test_core_lists_the_dependencies_that_it_declares():
    known = packages_distributions()
    listed = {canonicalize_name(known[name][0]) for name in DEPENDENCIES}

    assert listed == {each.name for _, each in requirements("packages/dd-core")}


def test_the_bundle_is_the_members_together():
    theirs = set().union(*(requirements(f"packages/dd-{member}") for member in MEMBERS))
    folders = {f"packages/dd-{member}/src/deltadictum_{member}" for member in MEMBERS}
    root = pyproject(".")

    always = {("" if extra == "syntax" else extra, each) for extra, each in theirs}

    assert requirements(".") == {it for it in always if not it[1].name.startswith("deltadictum")}
    assert set(root["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]) == folders
    assert root["project"]["scripts"] == pyproject("packages/dd-core")["project"]["scripts"]


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.folder)
def test_an_install_hint_leaves_no_member_for_an_index_to_supply(package):
    names = {each.name for _, each in requirements(package.folder)} | {package.distribution}
    ours = {name.replace("deltadictum", "dd") for name in names if name.startswith("deltadictum")}

    assert set(re.findall(r"\./packages/([\w-]+)", package.install_hint)) >= ours


def test_json_is_read_when_a_later_python_changes_its_private_scanner(project):
    program = (
        "import _json; real = _json.make_scanner\n"
        "_json.make_scanner = lambda options: (options.memo, real(options))[1]\n"
        "from deltadictum_core.machine.system import parse_json; print(parse_json(b'[1, {}]'))"
    )

    assert project.run([sys.executable, "-c", program]).stdout == "[1, {}]\n"


# For each harness, its payload at a session's start and the start of the names of those at a call.
PAYLOAD_NAMES = {
    "claude-code": ("SessionStart-startup", "PreToolUse-", "read edit write-new grep bash-success"),
    "codex": ("session_start", "pre_", "bash_ok patch_update patch_add"),
    "grok-build": ("session_start", "pre_", "read edit write_new grep bash_ok"),
    "opencode": ("event_session_created", "before_", "read edit write grep bash_ok patch_update"),
    "copilot-cli": ("sessionStart-new", "preToolUse-", "read edit create grep bash-ok apply-patch"),
    "gemini-cli": (
        "SessionStart-startup",
        "",
        "BeforeTool-edit BeforeTool-shell-ok AfterTool-read",
    ),
}
# The hook ends with `_exit`, so that is where the modules are counted.
WATCH = """\
import sys
before, system = set(sys.modules), sys.modules["nt" if sys.platform == "win32" else "posix"]
children = "subprocess.Popen os.fork os.forkpty os.posix_spawn os.exec os.spawn os.system".split()
sys.addaudithook(lambda event, _: event in children and print(event, file=sys.stderr))
def report(status, leave=system._exit):
    print(*set(sys.modules) - before, file=sys.stderr, flush=True)
    leave(status)
system._exit = report
"""


@pytest.mark.parametrize("host", HOSTS)
def test_a_hook_before_a_call_loads_only_built_ins_and_starts_no_child(project, agent, host):
    start, prefix, calls = PAYLOAD_NAMES[host]
    project.remember(paths=["src/**"])
    project.write("src/app.py", "def add(a, b):\n    return a + b\n")
    agent.replay(host, start)
    *python, program, _ = hook_argv(host)
    said, seen = "", set()

    for call in calls.split():
        payload = json.dumps(recorded(project, host, prefix + call))
        done = project.run([*python, WATCH + program, host], input=payload)
        said, seen = said + done.stdout, seen | set(done.stderr.split())

    assert "Body of testing/close-stores." in said
    assert f"deltadictum_hooks.adapters.{host.replace('-', '_')}" in seen
    others = {name for name in seen if not name.startswith("deltadictum")}
    assert others <= {"_json", "gc", "msvcrt"}
    assert agent.failures() == []
