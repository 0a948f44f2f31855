"""`deltadictum adopt`, as a person runs it."""

from tests.core.adopting.support import CLOSE, GUIDE, shop
from tests.core.importing.support import contents, memories
from tests.support.hook import Agent
from tests.support.transcripts import edited, keep_session, used


def test_a_dry_run_reports_each_piece_and_the_tokens_and_writes_nothing(project):
    shop(project).write("tests/test_money.py", "changed")
    project.commit()
    before = contents(project.root / ".dd/memories"), project.read("CLAUDE.md")
    report = project.dd("adopt", "--dry-run", "--accept", "--slim").stdout
    assert "tokens, in 2 of 2 recent commits)" in report
    assert "using datetime.utcnow (" in report
    assert "Stays, as no trigger is sure to meet it: Shop (3); Rules (7)" in report
    assert "median of 2 recent commits" in report
    assert (contents(project.root / ".dd/memories"), project.read("CLAUDE.md")) == before


def test_the_users_own_sessions_are_replayed_when_there_are_enough(project):
    shop(project)
    for path in ["tests/test_money.py", *["shop/money.py"] * 4]:
        keep_session(project, edited(project.root / path), used("mcp__bank__refund", {}))
    report = project.dd_json("adopt")
    [guide] = report["guides"]
    assert {each["text"]: each["fired"] for each in guide["pieces"] if each["fired"]} == {
        "Close every store that a test opens.": 1
    }
    assert report["session"] == {
        "unit": "session",
        "count": 5,
        "before": guide["tokens"],
        "after": guide["tokens_left"],
        "kept": guide["tokens_left"],
        "delivered": 0,
    }


def test_slim_names_its_undo_and_the_tools_without_hooks(project):
    done = shop(project, **{".cursor/mcp.json": "{}"}).dd("adopt", "--accept", "--slim")
    assert "git checkout -- CLAUDE.md" in done.stdout
    assert "Cursor, where DD has no hooks" in done.stderr
    assert CLOSE in Agent(project).read("tests/test_money.py").text
    project.dd("lint")


def test_slim_spares_what_git_could_not_bring_back_and_what_is_generated(project):
    generated = "<!-- Generated, do not edit -->\n## Mail\nNever retry a send.\n"
    shop(project, **{"AGENTS.md": generated}).write("CLAUDE.md", f"{GUIDE}\nSign it too.\n")
    project.write("GEMINI.md", "## Stock\nNever count twice.\n")
    warnings = project.dd("adopt", "--accept", "--slim").stderr
    assert "(changes that git has no copy of; `git add` first): CLAUDE.md" in warnings
    assert "Not cut (generated): AGENTS.md" in warnings
    assert "(not in git; `git add` first): GEMINI.md" in warnings
    assert CLOSE in project.read("CLAUDE.md")


def test_bad_files_are_named_and_stop_no_other(project, tmp_path):
    (tmp_path / "outside.md").write_text("## Mail\nNever retry a send.\n")
    shop(project, **{"GEMINI.md": b"## Caf\xe9\n", ".gitignore": "mine.md\n", "mine.md": GUIDE})
    (project.root / "AGENTS.md").symlink_to(tmp_path / "outside.md")
    warnings = project.dd("adopt").stderr
    assert "GEMINI.md was not read: line 1 is not UTF-8" in warnings
    assert "AGENTS.md was not read: a link out of the project" in warnings
    assert len(memories(project, "candidate")) == 4
    assert "is not UTF-8" in project.dd("adopt", "GEMINI.md", code=1).stderr
    assert "There is no file" in project.dd("adopt", "missing.md", code=2).stderr
    assert "outside the project" in project.dd("adopt", tmp_path / "outside.md", code=2).stderr
    assert "Git ignores mine.md" in project.dd("adopt", "mine.md", code=2).stderr


def test_init_leads_to_adopt_where_there_is_a_guide(project):
    assert "Nothing to adopt" in project.dd("adopt").stdout
    assert "deltadictum adopt" not in project.dd("init").stdout
    steps = shop(project).dd("init").stdout
    assert steps.index("deltadictum adopt") < steps.index("deltadictum install")
