import pytest

from tests.core.importing.support import (
    CENTS,
    RULE,
    contents,
    delivered,
    memories,
    run_import,
    scoped,
)

PLACES = {
    "guide": "docs/project-knowledge.md",
    "claude-rules": ".claude/rules/dd/testing--close-stores.md",
    "cursor": ".cursor/rules/dd/testing--close-stores.mdc",
    "copilot": ".github/instructions/dd/testing--close-stores.instructions.md",
}


def test_init_counts_the_rule_files_and_a_dry_run_reports_them_without_writing(project):
    assert "rule file" not in project.dd("init").stdout
    project.write("src/a.py")
    project.write(RULE, scoped())
    project.write(".cursor/rules/style.mdc", "---\nalwaysApply: true\n---\nBe kind.")
    project.write("billing/AGENTS.md", "Never round twice. " * 300)
    assert "Found 3 rule files" in project.dd("init").stdout
    before = contents(project.root)
    dry = project.dd("import", "--dry-run", "--move")
    assert contents(project.root) == before
    assert "file would be removed" in dry.stdout
    done = project.dd("import")
    assert done.stdout.splitlines()[:4] == [
        "FILE                     TOKENS  RESULT",
        ".cursor/rules/money.mdc  15      1 memory (1 new)",
        ".cursor/rules/style.mdc  -       not imported: always on",
        "billing/AGENTS.md        1,453   4 candidates (4 new)",
    ]
    assert "billing/AGENTS.md is heavy" in done.stderr
    [memory] = project.dd_json("list")
    assert (memory["origin"], memory["evidence"][0]["path"]) == ("user_explicit", RULE)


@pytest.mark.parametrize(
    ("file", "folder"),
    [
        ("docs/rules/a.md", "docs/rules"),
        ("private/a.md", "private"),
        ("../other/.cursor/rules/a.mdc", "../other"),
        ("../other/.cursor/rules/a.mdc", "../other/.cursor"),
        ("../other/.cursor/rules/a.mdc", "../other/.cursor/rules"),
    ],
)
def test_from_reads_one_folder_inside_or_outside(project, file, folder):
    project.write(".gitignore", "private\n")
    project.write(file, scoped())
    project.write(RULE, scoped("Not asked for.", "lib/**"))
    project.dd("import", "--from", folder)
    assert [row["effects"] for row in project.dd_json("import", "--from", folder)] == [
        {"unchanged": 1}
    ]
    assert len(memories(project)) == 1
    run_import(project)
    assert delivered(project, "src/a.py") == CENTS


def test_move_is_refused_outside_the_project(project):
    file = project.write("../other/a.md", scoped())
    project.dd("import", "--from", "../other", "--move", code=2)
    assert file.exists()


def test_a_memory_that_cannot_be_read_is_not_imported_a_second_time(project):
    project.write(RULE, scoped())
    run_import(project)
    [file] = (project.root / ".dd/memories").iterdir()
    file.write_text("<<<<<<< HEAD\n")
    assert file.name in project.dd("import", code=1).stderr


@pytest.mark.parametrize("format", PLACES)
def test_an_export_is_checked_renewed_and_never_imported(project, format):
    export, place = ["export", "--format", format], project.root / PLACES[format]
    file = project.remember()
    project.remember("not/yet", status="candidate")
    project.dd(*export, "--check", code=1)
    assert not place.exists()
    project.dd(*export)
    assert "Body of testing/close-stores." in place.read_text("utf-8")
    assert not any(b"not/yet" in text for text in contents(place.parent).values())
    assert not any(outcome.effects for outcome in run_import(project).values())
    place.write_bytes(place.read_bytes().replace(b"\n", b"\r\n"))
    project.dd(*export, "--check")
    file.unlink()
    place.with_name("mine.md").write_text("Mine.")
    project.dd(*export, "--check", code=1)
    project.dd(*export)
    left = b"".join(contents(place.parent).values())
    assert (b"Body of" in left, b"Mine." in left) == (False, True)


@pytest.mark.parametrize("format", ["claude-rules", "cursor", "copilot"])
def test_exported_globs_mean_what_the_memorys_did(project, format):
    fires = ["src/a.ts", "src/b.tsx", "app/[id]/page.js", "lib/deep/c.py"]
    for path in [*fires, "src/c.py"]:
        project.write(path)
    file = project.remember(paths=["src/*.{ts,tsx}", "app/[id]/*.js", "lib/"])
    project.dd("export", "--format", format)
    file.unlink()
    project.write(PLACES[format], project.read(PLACES[format]).replace("Written by", ""))
    run_import(project)
    assert [path for path in [*fires, "src/c.py"] if delivered(project, path)] == fires


def test_export_names_what_it_cannot_express_and_prints_the_guide(project):
    project.remember(triggers=[{"on": ["run"], "commands": ["git push"]}], hold=True)
    report = project.dd_json("export", "--format", "cursor", "--out", "elsewhere")
    assert [item["what"] for item in report["unexpressed"]] == ["run of `git push`", "hold"]
    assert report["files"] == ["elsewhere/testing--close-stores.mdc"]
    assert "Applies to: run of `git push`." in project.dd("export", "--out", "-").stdout


def test_a_body_cannot_break_the_guides_outline(project):
    body = "# Use C#\ntext\n## Why ##\n```sh\n# a comment\n```\nLast\n====\n##### Deep"
    project.remember("a/headed", body=body)
    project.remember("a/low", body="##### Low enough\n~~~~\ncut short")
    guide = project.dd("export", "--out", "-").stdout
    assert (
        "#### Use C#\ntext\n##### Why\n```sh\n# a comment\n```\n#### Last\n###### Deep\n" in guide
    )
    assert guide.endswith("\n##### Low enough\n~~~~\ncut short\n~~~~\n")


def test_export_overwrites_no_foreign_file_and_follows_no_link_out(project, tmp_path):
    project.remember()
    project.write(PLACES["guide"], "Mine.")
    assert "was not written by this export" in project.dd("export", code=1).stderr
    assert project.read(PLACES["guide"]) == "Mine."
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (project.root / ".cursor").symlink_to(elsewhere)
    project.dd("export", "--format", "cursor", code=1)
    assert list(elsewhere.iterdir()) == []


def test_a_terminal_gets_a_progress_bar(project):
    project.write(RULE, scoped())
    done = project.dd("import", env={"FORCE_COLOR": "1", "TERM": "xterm"})
    assert "Reading rules" in done.stderr


def test_a_guide_that_only_includes_another_gives_no_candidate(project):
    project.write("pkg/AGENTS.md", "Amounts are whole cents.\n")
    project.write("pkg/CLAUDE.md", "@AGENTS.md\n")
    assert [each["candidates"] for each in project.dd_json("import")] == [1, 0]


def test_from_names_a_folder_that_is_not_there(project):
    assert "no folder absent" in project.dd("import", "--from", "absent", code=2).stderr
