"""A clone's links, pipes and paths lead no part of DD out of the project."""

import json
import os

import httpx
import pytest

from tests.faults.outside import SECRET
from tests.faults.running import put_off_maintenance
from tests.faults.tour import CHECK, SESSION, commands, inbox, tour
from tests.lsp.editor import span, started
from tests.support.project import Project
from tests.support.ui import running_ui

SESSION_FILES = """ledger activity.jsonl footprint.jsonl footprint.older.jsonl footprint.kept.jsonl
    footprint.lock turn.json named.jsonl carried-.jsonl continuations- parent muted.jsonl"""
LOCAL_FILES = """.gitignore index compiled compile.lock compile.gate store.lock inbox.lock
    inbox.json hook.log settings.json
    transaction/journal.json transaction/seal transaction/0 harnesses/codex
    maintenance/counters.sqlite maintenance/lock maintenance/finished maintenance/retired.jsonl
    maintenance/retiring.jsonl"""
PROJECT_FILES = """.dd/config.json .dd/.gitignore .dd/inbox/.gitignore
    .dd/memories/linked.toml .dd/inbox/linked.toml src/linked.py
    src/CLAUDE.md .claude/rules/linked.md .claude/rules/dd/a--b.md .cursor/rules/dd/a--b.mdc
    .claude/settings.json .claude/settings.local.json .claude/skills/dd-save/SKILL.md
    .codex/hooks.json .grok/hooks/dd.json .opencode/plugins/dd.js docs/project-knowledge.md"""
FILES = [
    *PROJECT_FILES.split(),
    *(f".dd/local/{name}" for name in LOCAL_FILES.split()),
    *(f".dd/local/sessions/{SESSION}/{name}" for name in SESSION_FILES.split()),
]
FOLDERS = {
    "dd": ".dd",
    "top": ".dd/memories .dd/inbox .dd/local .claude .codex .grok .opencode .cursor .github docs",
    "deep": f""".dd/local/sessions/{SESSION} .dd/local/transaction .dd/local/harnesses src/lib
        .claude/rules .claude/skills .codex/skills .grok/hooks .opencode/plugins .cursor/rules/dd
        .github/instructions""",
}
TARGETS = {".toml": "memory.toml", ".json": "file.json", ".md": "rule.md"}


def link(project, name, target):
    path = project.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def remember_paths(project, outside):
    """Memories with every way of naming the outside. The first alone is sure to be valid."""
    project.remember("a/b", paths=["src/**"], check=CHECK)
    project.write("src/app.py", "good\n")
    ways = ["../outside/file", str(outside.folder / "file"), "src/linked.py", "src/lib/file"]
    for number, path in enumerate(ways):
        project.remember(
            f"way/n{number}",
            paths=["src/**"],
            evidence=[{"type": "file", "path": path, "lines": [1, 1]}],
            revisit_when=[{"kind": "file_changed", "path": path, "description": "It changed."}],
            review={"imported": {"source": path, "path": path}},
        )
    project.remember("odd/id", id="../../../outside/id", replaces="../../../outside/memory")
    project.remember("odd/paths", paths=["../outside/**", f"{outside.folder}/*"])
    project.remember("../../../outside", name="topic")
    return ways


def assert_stays_inside(steps, outside):
    for step, printed in steps:
        assert (outside.touched(), SECRET in printed) == ([], False), step


@pytest.fixture
def linked(project, outside):
    remember_paths(project, outside)
    for name in FILES:
        link(project, name, outside.folder / TARGETS.get(os.path.splitext(name)[1], "file"))
    link(project, "src/lib", outside.folder)
    project.commit()
    put_off_maintenance(project)
    return project


def test_a_touch_outside_would_be_noticed(project, outside):
    project.run(["cat", outside.folder / "file"])
    assert outside.touched() == ["file"]


def test_links_in_place_of_files(linked, runner, outside):
    assert_stays_inside(tour(runner, linked), outside)
    assert "Body of a/b." in runner.call(linked, "new", "Read", file_path="src/app.py").text


@pytest.mark.parametrize("depth", FOLDERS)
def test_links_in_place_of_folders(tmp_path, runner, outside, depth):
    project = Project(tmp_path / "project", tmp_path / "home", opted_in=False)
    if depth == "deep":
        remember_paths(project, outside)
        put_off_maintenance(project)
    for name in FOLDERS[depth].split():
        link(project, name, outside.folder)
    project.commit()
    assert_stays_inside(tour(runner, project, "../../../../outside/session"), outside)


def test_pipes_in_place_of_files_keep_nothing_waiting(project, runner, outside):
    remember_paths(project, outside)
    project.commit()
    put_off_maintenance(project)
    for name in FILES:
        if not name.endswith(".gitignore"):  # Git itself would wait.
            (project.root / name).parent.mkdir(parents=True, exist_ok=True)
            os.mkfifo(project.root / name)
    assert_stays_inside(tour(runner, project), outside)


def test_a_proposal_cannot_cite_the_outside(linked, runner, outside):
    for number, path in enumerate(remember_paths(linked, outside)):
        evidence = [{"type": "file", "path": path, "summary": "There"}]
        [(_, answer)] = inbox(runner, linked, topic=f"cites/n{number}", evidence=evidence)
        assert answer and "as active" not in answer
    assert outside.touched() == []


def test_links_into_gits_own_folder_are_not_followed(project, runner):
    project.remember("a/b")
    project.write(".git/private.md", f"---\npaths: ['src/**']\n---\n{SECRET}\n")
    link(project, ".claude/rules/linked.md", "../../.git/private.md")
    link(project, ".codex/hooks.json", "../.git/written")
    link(project, "docs", ".git/info")
    project.commit()
    list(commands(runner, project, "import; export; install --host codex"))
    assert [each["topic"] for each in runner.memories(project)] == ["a/b"]
    assert [*project.root.glob(".git/written"), *project.root.glob(".git/info/*.md")] == []


def test_a_link_does_not_import_what_git_ignores(project, runner):
    project.write(".gitignore", ".env\n")
    link(project, "src/CLAUDE.md", "../.env")
    project.commit()
    project.write(".env", f"KEY={SECRET}\n")
    assert "src/CLAUDE.md" in runner.dd(project, "import").out
    assert runner.memories(project) == []


def test_the_review_ui_stays_inside(linked, outside):
    names = [file.name for file in (linked.root / ".dd/memories").iterdir()]
    names.append("..%2F..%2F..%2Foutside%2Fmemory.toml")
    pages = ["/", "/memories", "/queue/stale"]
    pages += [f"/{page}/{name}" for page in ("memory", "edit") for name in names]
    with running_ui(linked) as ui, httpx.Client(base_url=ui.origin, trust_env=False) as client:
        client.get(ui.address, timeout=60)
        answers = {page: client.get(page, timeout=60) for page in pages}
    assert "Body of way/n2." in answers["/memory/way-n2.toml"].text
    assert [page for page, answer in answers.items() if answer.status_code == 500] == []
    assert_stays_inside([(page, answer.text) for page, answer in answers.items()], outside)


@pytest.mark.asyncio
async def test_the_language_server_stays_inside(linked, outside):
    names = ["src/app.py", "src/linked.py", "src/lib/file", ".dd/memories/linked.toml"]
    async with started(linked.home) as editor:
        buffers = [await editor.open(linked.root / name, "BAD\n") for name in names]
        buffers += [await editor.open(file) for file in linked.root.glob(".dd/memories/way-*")]
        for buffer in buffers:
            shown = [await buffer.hover(0), await buffer.lenses(), await buffer.hints()]
            shown.append(await buffer.actions(span(0, 0, 0, 3)))
            assert SECRET not in json.dumps(shown, default=str)
        assert buffers[0].findings
    assert outside.touched() == []
