"""What went wrong when real teams' rules were imported, each in a small case."""

from deltadictum_core.adopting.adoption import adopt
from tests.core.importing.support import CENTS, RULE, contents, delivered, memories, run_import
from tests.core.importing.support import scoped as rule

FILLER = "A sentence that fills the section. " * 25
TWINS = "".join(
    f"# {area}\n\n{FILLER}\n\n## Example\n\n{FILLER}\n\n" for area in ("Tax", "Fees", "Tips")
)
CODERABBIT = """\
language: en
reviews:
  path_instructions:
    - path: "src/**/*.{py,pyi}"
      instructions: |
        Amounts are whole cents.
        Never round twice.
    - path: "**/*"
      instructions: Be brief.
    - instructions: Keep tests apart.
      path: tests/**
"""


def test_sections_with_the_same_text_stay_as_they_are(project):
    project.write(RULE, rule(TWINS))
    run_import(project)
    before = contents(project.root / ".dd/memories")

    assert run_import(project)[RULE].written == 0
    assert len(before) == 6 and contents(project.root / ".dd/memories") == before


def test_two_branches_that_import_and_follow_one_rule_merge_cleanly(project):
    def import_on_two_branches(text, round):
        project.write(RULE, rule(text))
        project.commit()
        for side in ("a", "b"):
            project.git("switch", "-qc", f"{side}{round}", "main")
            run_import(project)
            project.write(f"{side}{round}.txt")
            project.commit()
        project.git("switch", "-q", "main")
        for side in ("a", "b"):
            project.git("merge", "-q", "--no-edit", f"{side}{round}")

    project.git("checkout", "-qB", "main")
    import_on_two_branches(CENTS, 1)
    import_on_two_branches("Amounts are decimals.", 2)

    [memory] = memories(project, "active", "contested")
    assert (memory.body, memory.created, memory.updated) == ("Amounts are decimals.", None, None)


def test_copies_that_a_merge_left_become_one(project):
    project.write(RULE, rule())
    run_import(project)
    [file], [memory] = (project.root / ".dd/memories").glob("*.toml"), memories(project)
    project.write(".dd/memories/copy.toml", file.read_text().replace(memory.id, "other"))
    assert len(memories(project, "contested")) == 2

    run_import(project)

    assert len(memories(project)) == len(memories(project, "archived")) == 1


def test_a_changed_source_calls_for_import_and_verify_does_not_bless_it(project):
    project.write("src/a.py")
    project.write(RULE, rule())
    assert RULE in project.dd("import", "--check", code=1).stdout
    assert memories(project) == []
    run_import(project)
    project.dd("import", "--check")

    project.write(RULE, rule("Amounts in `ledger_rows` are never cents."))

    assert "run `deltadictum import`" in project.dd("lint").stdout
    assert "run `deltadictum import`" in project.dd("verify", "--all", code=1).stderr
    assert "run `deltadictum import`" in project.dd("review").stdout
    assert project.dd_json("import", "--check", code=1)[0]["effects"] == {"updated": 1}
    run_import(project)
    assert project.dd_json("lint") == []
    project.write(RULE, rule("\nAmounts in `ledger_rows` are never cents."))
    assert "with new line numbers" in project.dd("import").stdout
    project.write(RULE, "---\nglobs: src/**\n")
    assert "never closed" in project.dd("import", "--check", code=1).stdout


def test_a_rule_for_files_outside_the_project_is_never_removed(project):
    project.write("src/a.py")
    for name, globs in (("all", "../docs/**"), ("some", "src/**, ~/notes/*.md"), ("none", "src/*")):
        project.write(f".cursor/rules/{name}.mdc", rule(f"About {name}.", globs))
    project.write("web/.cursor/rules/up.mdc", rule("From a package.", "../src/**"))

    results = run_import(project, move=True)

    assert sorted(file.name for file in project.root.rglob("*.mdc")) == ["all.mdc", "some.mdc"]
    assert "lead out of the project" in results[".cursor/rules/all.mdc"].why_not
    assert "~/notes/*.md" in results[".cursor/rules/some.mdc"].kept_because
    assert len(memories(project)) == 3


def test_samples_are_named_and_left_unless_asked_for(project):
    samples = ["tests/fixtures/one/CLAUDE.md", f"pkg/testdata/{RULE}", "vendor/lib/AGENTS.md"]
    ours = ["tests/AGENTS.md", "tests/fixtures/AGENTS.md", "src/prefixtures/x/CLAUDE.md"]
    for path in samples + ours:
        project.write(path, rule(path, "*.py"))

    results = run_import(project)

    assert sorted(path for path in results if results[path].topics) == sorted(ours)
    assert "--from tests/fixtures/one" in results[samples[0]].why_not
    assert project.dd_json("import", "--from", "tests/fixtures/one")[0]["effects"] == {"new": 1}


def test_lint_says_once_what_all_the_sections_of_a_file_share(project):
    project.write(RULE, rule(TWINS, "gone/**"))
    run_import(project)

    [problem] = project.dd_json("lint")

    assert f"also in 5 other memories from {RULE}" in problem["message"]


def test_the_rule_folders_of_other_tools(project):
    scoped = [f".{tool}/rules/a.md" for tool in ("devin", "continue", "qwen", "agents", "trae")]
    always = [".roo/rules-code/a.md", ".amazonq/rules/a.md", ".junie/guidelines.md"]
    always += ["AGENTS.override.md", ".cursor/BUGBOT.md"]
    guides = ["api/AGENTS.override.md", "web/.cursor/BUGBOT.md"]
    for path in scoped:
        project.write(path, rule(f"From {path}."))
    for path in [*always, *guides, ".junie/plans/today.md", "AGENTS.md"]:
        project.write(path, f"From {path}.")
    project.write(".augment/rules/a.md", "---\ntype: agent_requested\n---\nOn request.")

    results = run_import(project, move=True)

    assert all(path in delivered(project, "src/a.py") for path in scoped)
    assert all(results[path].why_not.startswith("always on") for path in always)
    assert results[".augment/rules/a.md"].why_not == "manual"
    assert {m.triggers[0].paths for m in memories(project, "candidate")} == {
        ("api/**",),
        ("web/**",),
    }
    assert (project.root / "web/.cursor/BUGBOT.md").exists()
    assert len(results) == len(scoped + always + guides) + 1


def test_coderabbits_path_instructions_become_candidates(project):
    file = project.write(".coderabbit.yaml", CODERABBIT)

    result = run_import(project, move=True)[file.name]

    found = sorted(
        (m.evidence[0].lines, m.triggers[0].paths, m.body) for m in memories(project, "candidate")
    )
    assert found == [
        ((4, 7), ("src/**/*.{py,pyi}",), "Amounts are whole cents.\nNever round twice."),
        ((10, 11), ("tests/**",), "Keep tests apart."),
    ]
    assert "**/*" in result.notes[0] and file.exists()
    assert run_import(project)[file.name].written == 0
    project.write(file.name, "reviews:\n  - [unclosed")
    assert "not valid YAML" in run_import(project)[file.name].why_not


def test_continues_yaml_rules_are_imported_where_they_have_globs(project):
    scoped = "  - name: Money\n    globs: [src/**, lib/**]\n    rule: Amounts are whole cents.\n"
    file = project.write(
        ".continue/rules/team.yaml", f"name: Team\nrules:\n  - Be brief.\n{scoped}"
    )

    result = run_import(project, move=True)[".continue/rules/team.yaml"]

    [memory] = memories(project)
    assert (memory.title, memory.body) == ("team: Money", "Amounts are whole cents.")
    assert (memory.triggers[0].paths, memory.evidence[0].lines) == (("src/**", "lib/**"), (4, 6))
    assert "line 3" in result.notes[0] and file.exists()
    assert "deltadictum import" in adopt(project.root).unread[result.path]


def test_a_rule_that_its_tool_keeps_from_a_coding_agent_is_not_imported(project):
    copilot = "---\napplyTo: {}\nexcludeAgent: {}\n---\n{}".format
    files = {
        ".github/instructions/a.instructions.md": copilot("src/**", '"coding-agent"', "Off."),
        ".github/instructions/b.instructions.md": copilot("**/*.py", '["coding-agent"]', "Off."),
        ".github/instructions/c.instructions.md": copilot("'*.py'", "code-review", "On."),
        ".clinerules/a.md": "---\npaths: []\n---\nOff.",
        ".clinerules/b.md": "---\ndescription: not: YAML\npaths: [ ]\n---\nOff.",
        RULE: rule("On too.", "*.py"),
    }
    for path, text in files.items():
        project.write(path, text)

    results = run_import(project)

    assert sorted(memory.body for memory in memories(project)) == ["On too.", "On."]
    assert all("switched off" in results[f".clinerules/{n}.md"].why_not for n in "ab")
    notes = [note for result in results.values() for note in result.notes]
    assert notes == ["Copilot does not apply *.py in subfolders, and DD does"]
