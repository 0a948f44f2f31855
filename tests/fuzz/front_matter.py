"""Front matter: any text as a rule file, and its lines as globs that a YAML writer wrote."""

import json

from deltadictum_core.errors import DDError
from deltadictum_core.importing.front_matter import parse

SEEDS = [
    "---\npaths:\n  - 'src/**'\n  - \"*.py\" # why\n---\nBody\n",
    "---\ndescription: >\n  Long: text\nglobs: *.ts, *.tsx\nalwaysApply: false\n---\nBody",
    "<!-- made -->\n---\nglobs:\n---\n---\napplyTo: [a,\n b]\n...\n",
    "---\n---\nglobs = a\\b\n---\n",
    "---\na: &a {b: !!int 1, c: 2020-01-01}\nd: {<<: *a}\nglob: !!str x\n---\n",
    "# Only a body\n",
]
WORDS = [*"\n:[]{}#'\"*&|>-? ", "---\n", "globs: ", "<<: ", "!!bool ", "!!timestamp ", "!!float "]
_MERGES = "".join(f"k{n + 1}: &k{n + 1} {{<<: [*k{n}, *k{n}]}}\n" for n in range(24))
FINDINGS = [
    *(f"---\nglobs: !!{tag}\n---\n" for tag in ("timestamp x", "bool x", "int ''")),
    f"---\nk0: &k0 {{a: b}}\n{_MERGES}---\n",
]


def check(data):
    text = data.decode("utf-8", "replace")
    _is_split_or_refused(text)
    _written_globs_come_back(text)


def _is_split_or_refused(text):
    try:
        document = parse(text)
    except DDError as error:
        assert "\n" not in str(error)
        return
    assert document.head + document.body == text
    assert document.head or not document.fields
    assert all(isinstance(item, str) for items in document.fields.values() for item in items)


def _written_globs_come_back(text):
    # A backslash in a rule file is a Windows path, and so is not read as YAML's escape.
    lines = [line[:80] for line in text.split("\n")[:5] if line.isprintable()]
    globs = [line for line in lines if "\\" not in line and '"' not in line]
    document = parse(f"---\npaths: {json.dumps(['a', *globs], ensure_ascii=False)}\n---\n{text}")
    assert (document.fields, document.body) == ({"paths": ["a", *globs]}, text)
