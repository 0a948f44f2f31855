import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deltadictum_core.importing.splitting import split
from tests.core.importing.support import CENTS, RULE, delivered, memories, run_import, scoped

CASES = json.loads(Path(__file__).with_name("rule-files.json").read_text("utf-8"))


@pytest.fixture
def tree(project):
    for path in CASES["tree"]:
        project.write(path)
    return project


@pytest.mark.parametrize("case", CASES["rules"], ids=lambda case: case["text"][:50])
def test_the_samples(tree, case):
    tree.write(case["path"], case["text"])
    outcome = run_import(tree)[case["path"]]
    assert bool(outcome.why_not) != bool(case["fires"])
    assert [
        path for path in case["fires"] + case["quiet"] if CENTS in delivered(tree, path)
    ] == case["fires"]


@pytest.mark.parametrize(
    ("front", "paths"),
    [
        ("globs: src\\ui\\*.ts", ["src/ui/*.ts"]),
        ('globs: "tests\\t.py"', ["tests/t.py"]),
        ('globs: ["src\\\\*.py"]', ["src/*.py"]),
        ("globs: [*.py, *.ts]", ["**/*.py", "**/*.ts"]),
        ('globs: "*.py", "*.ts"', ["**/*.py", "**/*.ts"]),
        ("globs: [\n  *.py,\n  *.ts\n]", ["**/*.py", "**/*.ts"]),
        ("paths:\n- **/*.py # all\n- /Makefile", ["**/*.py", "Makefile"]),
        ("globs: {src,tests}/*.py", ["{src,tests}/*.py"]),
        ("Apply_To: ./src/ui", ["src/ui/**"]),
        ("globs:src/**.py", ["src/**/*.py"]),
        ("globs: src/**/*.[jt]s", ["src/**/*.{j,t}s"]),
        ("globs: src/**/*.ts?(x)", ["src/**/*.ts{x,}"]),
        ("globs: app/\\(auth\\)/**", ["app/(auth)/**"]),
        ("globs: >\n  src/**,\n  tests/**", ["src/**", "tests/**"]),
        ("description:\nglobs:\nalwaysApply: false\n---\n---\nglobs: src/**", ["src/**"]),
        ("---\n\n---\nglobs: src/**", ["src/**"]),
        ("---\nglobs: src/**", ["src/**"]),
        ("globs: src/**\nglobs: tests/**", ["src/**", "tests/**"]),
        ("globs: *.py *.ts", ["**/*.py", "**/*.ts"]),
        ('globs: "*.py" "*.ts"', ["**/*.py", "**/*.ts"]),
        ("globs: *.py | *.ts", ["**/*.py", "**/*.ts"]),
        ("globs: *.py\uff0c*.ts", ["**/*.py", "**/*.ts"]),
        ("globs: .py, .ts", ["**/*.py", "**/*.ts"]),
        ("globs: - *.py\n  - *.ts", ["**/*.py", "**/*.ts"]),
        ("globs: *.(ts|tsx)", ["**/*.{ts,tsx}"]),
        ("globs: {*.ts, *.tsx}", ["**/{*.ts, *.tsx}"]),
        ("globs: ${workspaceFolder}/src/**", ["src/**"]),
    ],
)
def test_globs_as_people_write_them(tree, front, paths):
    tree.write(RULE, f"---\n{front}\n---\n{CENTS}\n")
    assert run_import(tree)[RULE].unmatched == ()
    [memory] = memories(tree)
    assert (list(memory.triggers[0].paths), memory.body) == (paths, CENTS)


def test_a_glob_can_leave_names_out_and_reach_above_its_package(tree):
    tree.write("pkg/a/.cursor/rules/a.mdc", scoped(globs="../../src/**/!(a|m).*"))
    run_import(tree)
    paths = ["src/a.py", "src/m.cpp", "src/ui/c.ts"]
    assert [path for path in paths if delivered(tree, path)] == ["src/ui/c.ts"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_files_as_people_save_them_are_read_and_not_stale(tree, encoding, line_end):
    tree.write(RULE, scoped("Año\nfiscal").replace("\n", line_end).encode(encoding))
    run_import(tree)
    assert delivered(tree, "src/a.py") == "Año\nfiscal"
    assert "evidence" not in tree.dd("lint").stdout


def test_each_file_that_gives_nothing_says_why_and_stops_no_other(tree, tmp_path):
    reasons = {
        "never closed": "---\nglobs: src/**\nText.",
        "line 3 is not `key: value`": "---\nglobs: src/**\nSome text.\n\n---\nMore.",
        "never opened": "globs: src/**\n---\nText.",
        "line 4 is not UTF-8": scoped("Año").encode("cp1252"),
        "larger than 1 MB": scoped("word " * 300_000),
        "empty": scoped(""),
        "catch-all": scoped(globs="src/**, *.*"),
        "manual": "---\ntrigger: model_decision\nglobs: src/**\n---\nText.",
        "always on": '---\nglobs: *.py\nalwaysApply: "True"\n---\nText.',
        "no globs": "Text.",
        "alternatives": scoped(globs="{a,b}" * 12),
    }
    for number, content in enumerate(reasons.values()):
        tree.write(f".cursor/rules/{number}.mdc", content)
    (tmp_path / "secret.md").write_text(scoped("Secret."))
    (tree.root / ".cursor/rules/link.md").symlink_to(tmp_path / "secret.md")
    tree.write(RULE, scoped(globs="src/**, lib/*.rb"))
    outcomes = run_import(tree)
    for number, reason in enumerate(reasons):
        assert reason in outcomes[f".cursor/rules/{number}.mdc"].why_not
    assert "out of the project" in outcomes[".cursor/rules/link.md"].why_not
    assert outcomes[RULE].unmatched == ("lib/*.rb",)
    assert [memory.body for memory in memories(tree)] == [CENTS]


def test_nested_guides_are_candidates_and_foreign_folders_are_left_alone(tree):
    tree.write(".gitignore", "build/\n.windsurf\n")
    for folder in ("node_modules/x/.cursor", "build/.cursor", ".windsurf"):
        tree.write(f"{folder}/rules/a.md", scoped(folder))
    for path in ("AGENTS.md", ".claude/CLAUDE.md", "pkg/a/AGENTS.md"):
        tree.write(path, path)
    (tree.root / "pkg/a/CLAUDE.md").symlink_to("AGENTS.md")
    assert "ignored by git" in run_import(tree)[".windsurf/rules"].why_not
    [candidate] = memories(tree, "active", "candidate")
    assert (candidate.status, candidate.triggers[0].paths) == ("candidate", ("pkg/a/**",))


def test_a_linked_rules_folder_is_read_and_never_moved(tree):
    tree.write("shared/a.md", scoped())
    (tree.root / ".clinerules").symlink_to("shared")
    assert "link" in run_import(tree, move=True)[".clinerules/a.md"].kept_because
    assert (delivered(tree, "src/a.py"), tree.read("shared/a.md")) == (CENTS, scoped())


def test_any_file_name_gets_a_topic_of_its_own(tree):
    names = ["a b", "a_b", "a/b", "规则", "Правила", "नियम", "🎉", "---", "İ", "長" * 80]
    for name in names:
        tree.write(f".cursor/rules/{name}.mdc", scoped(f"Of {name}."))
    tree.remember("rules/a-b")
    run_import(tree)
    assert len({memory.topic for memory in memories(tree)}) == len(names) + 1


FRAGMENTS = [
    "\n",
    "\n\n",
    "\r",
    " ",
    "\n# ",
    "\n## ",
    "\n```\n",
    "\n~~~\n",
    "\n---\n",
    ". ",
    "。",
    "\t",
]
FENCE = re.compile(r"\s*(```|~~~)")
WORDS = st.text("abcé規#`-", min_size=1, max_size=12).map(" {} ".format)


@given(st.lists(st.sampled_from(FRAGMENTS) | WORDS, max_size=200), st.integers(60, 160))
def test_splitting_keeps_every_word_in_order_and_adds_only_fences(fragments, limit):
    text = "".join(fragment if fragment != "。" else " 。 " for fragment in fragments)
    pieces, left = split(text, limit), text.split()
    for piece in pieces:
        assert 0 < len(piece.text) <= limit
        lines, written = (
            piece.text.split("\n"),
            text.split("\n")[piece.lines[0] - 1 : piece.lines[1]],
        )
        own = [
            "\n".join(lines[first : len(lines) - last])
            for first in range(1 + bool(FENCE.match(lines[0])))
            for last in range(1 + bool(FENCE.match(lines[-1])))
        ]
        assert any(each in "\n".join(written) for each in own)
    kept = [word for piece in pieces for word in piece.text.split() if not FENCE.match(word)]
    assert kept == [word for word in left if not FENCE.match(word)]


def test_a_long_code_block_is_closed_in_one_piece_and_opened_in_the_next():
    code = [f"    step({number})" for number in range(12)]
    pieces = split("\n".join(["Do this:", "", "```python", "# first", *code, "```"]), 100)
    blocks = [piece.text.split("\n") for piece in pieces[1:]]
    assert {(lines[0], lines[-1]) for lines in blocks} == {("```python", "```")}
    assert [line for lines in blocks for line in lines[1:-1]] == ["# first", *code]
    assert [piece.text for piece in split("```sh\nls")] == ["```sh\nls\n```"]


@pytest.mark.parametrize(
    "code",
    [
        "1. Run it:\n   ```sh\n   # no heading\n   ```",
        "```markdown\n```sh\nls\n```\n# no heading\n```",
        "<!--\n# no heading\n-->",
        "# no heading\nreturn store.get(id)",
    ],
)
def test_a_comment_in_code_is_no_heading(code):
    text = f"<rules>\n# One\n\n{'a ' * 30}\n\n{code}\n\n# Two\n\n{'b ' * 30}"
    assert {piece.heading for piece in split(text, 90)} - {""} == {"One", "Two"}


def test_splitting_prefers_headings_outside_fences_and_cuts_a_word_only_if_it_must():
    first = "# Title\n\n## One\n\n```sh\n# comment\n\nls\n```"
    pieces = split(f"{first}\n## Two\n\n{'a ' * 15}\n\n{'b' * 60}", 50)
    assert [(piece.heading, piece.part, piece.text) for piece in pieces] == [
        ("One", 1, first),
        ("Two", 1, f"## Two\n\n{'a ' * 14}a"),
        ("Two", 2, "b" * 50),
        ("Two", 3, "b" * 10),
    ]
