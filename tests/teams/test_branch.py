"""`explain --base`: what bears on a branch's changes."""

import pytest
from markdown_it import MarkdownIt

from tests.teams.conftest import WEB, forbidding, remember_in

APP = f"{WEB}/src/app.js"


@pytest.fixture
def branch(monorepo, folders):
    monorepo.write("docs/why.md", "one\ntwo\n")
    monorepo.write("docs/kept.md", "one\ntwo\n")
    for topic, cited in (("cites/why", "docs/why.md:2"), ("cites/kept", "docs/kept.md:2")):
        flags = ("--kind", "fact", "--title", topic, "--body", "So.", "--not-derivable", "No.")
        monorepo.dd("add", "--topic", topic, *flags, "--path", "none/*", "--evidence", cited)
    for name in ("removedCall", "untouchedCall"):
        trigger = {"on": ["edit"], "paths": ["src/*"], "symbols": [name]}
        monorepo.remember(f"on/{name.lower()}", triggers=[trigger])
    monorepo.remember("new/sql", triggers=[{"on": ["write"], "paths": ["*.sql"]}])
    monorepo.remember("checked/sql", paths=["none/*"], check=forbidding("DROP", ["*.sql"]))
    remember_in(folders["package"], "was/checked", paths=["no"], check=forbidding("x", ["**/*.c"]))
    remember_in(folders["pack"], "pack/checked", paths=["no"], check=forbidding("x", ["**/*.c"]))
    monorepo.write("src/tool.js", "removedCall()\nuntouchedCall()\n")
    monorepo.commit()
    monorepo.git("switch", "-qc", "work")
    monorepo.write("src/tool.js", "untouchedCall()\n")
    monorepo.write(APP, "let c;\n")
    monorepo.write("docs/why.md", "one\nchanged\n")
    monorepo.write("docs/kept.md", "zero\none\ntwo\n")
    (folders["package"] / "was-checked.toml").unlink()
    monorepo.write(".dd/config.json", '{"packs": {"off": ["pack/checked"]}}')
    monorepo.commit()
    monorepo.write("new.sql", "SELECT 1;\n")
    return monorepo


def test_it_lists_memories_by_file_with_what_the_branch_made_stale_or_dropped(branch):
    summary = branch.dd_json("explain", "--base", "main")

    assert {it["path"]: {m["topic"] for m in it["memories"]} for it in summary["files"]} == {
        APP: {"from/package", "from/project", "from/pack"},
        "src/tool.js": {"on/removedcall", "from/project", "from/pack"},
        "new.sql": {"new/sql", "checked/sql"},
        "docs/why.md": set(),
        "docs/kept.md": set(),
    }
    assert [(it["topic"], it["path"]) for it in summary["stale_evidence"]] == [
        ("cites/why", "docs/why.md")
    ]
    assert {it["topic"]: it["what"] for it in summary["memory_changes"]} == {
        "was/checked": "memory removed, with its check",
        "pack/checked": "the pack's memory switched off, with its check",
    }
    text = branch.dd("explain", "--base", "main", "--personal").stdout
    assert "7 memories bear on 3 of the 5 files changed since main." in text
    assert "from/personal (personal)" in text
    assert text.count("Body of from/project.") == 1

    branch.commit()
    branch.write("docs/why.md", "changed again\n")
    assert branch.dd_json("explain", "--base", "HEAD")["stale_evidence"] == []
    assert "no revision `mian`" in branch.dd("explain", "--base", "mian", code=None).stderr


def test_markdown_shows_a_memorys_text_as_it_is_written(branch):
    body = "Use `a<b>[0]`.\n\n# Ask @team/all <!-- hidden --> ![x](y.png) *.js `"
    branch.remember("odd/text", paths=["*.sql"], body=body)

    markdown = branch.dd("explain", "--base", "main", "--format", "markdown").stdout

    page = MarkdownIt("commonmark").render(markdown)
    assert f"<h3><code>{APP}</code></h3>" in page
    assert "(<code>from/pack</code>, pack style)" in page
    assert "cites <code>docs/why.md:2-2</code>" in page
    assert "personal" not in page
    assert (
        "Use <code>a&lt;b&gt;[0]</code>. # Ask <code>@team/all</code> "
        "&lt;!-- hidden --&gt; ![x](y.png) *.js `"
    ) in page
