"""Companion checks with `<name>`, `also_change_all` and `new_files`, and checks on a branch."""

from tests.support.rules import add_check, found


def messages(project):
    return {each["path"]: each["message"] for each in project.dd_json("check", code=None)}


def test_a_new_source_needs_three_files_of_its_name(project):
    companions = ["configs/<name>.yaml", "docs/**/<name>.md", "tests/test_<name>*.py"]
    check = {"paths": ["src/<name>.py"], "also_change_all": companions, "new_files": True}
    add_check(project, "sources/whole", check)
    project.write("src/old.py", "a = 1\n")
    project.commit()
    for path in ("src/old.py", "src/mail.py", "configs/mail.yaml", "docs/chat.md", "src/chat.py"):
        project.write(path, f"# {path}\n")
    project.write("configs/chat.yaml")
    project.write("tests/test_chat_sync.py")

    lacking = "Not changed: docs/**/mail.md, tests/test_mail*.py."
    assert messages(project) == {"src/mail.py": f"Say of sources/whole. {lacking}"}
    [preview] = project.dd_json("explain", "--write", "src/feed.py")["checks"]
    assert "a new src/feed.py" in preview["outcome"]
    assert "configs/feed.yaml" in preview["outcome"]


def test_a_name_can_be_a_folder_or_a_part_of_a_file_name(project):
    paths = ["plugins/<name>/**", "hooks/use_<name>.{ts,tsx}"]
    add_check(project, "docs/named", {"paths": paths, "also_change": ["docs/<name>.{md,rst}"]})
    for path in ("plugins/a/b/c.py", "plugins/b/a.py", "hooks/use_x.y.tsx", "hooks/use_a.ts"):
        project.write(path, "x\n")
    project.write("docs/a.rst")

    assert messages(project) == {
        "hooks/use_x.y.tsx": "Say of docs/named. Not changed: docs/x.y.md or docs/x.y.rst.",
        "plugins/b/a.py": "Say of docs/named. Not changed: docs/b.md or docs/b.rst.",
    }


def test_a_models_fields_are_mirrored_in_both_files_at_any_time_on_the_branch(project):
    mirrors = ["config/dev.yml", "config/prod.yml"]
    check = {"paths": ["model.py"], "if_content": "Field", "also_change_all": mirrors}
    add_check(project, "config/mirror", check)
    project.commit()
    project.git("switch", "-qc", "feature")
    project.write("config/dev.yml", "port: 1\n")
    project.commit()
    project.write("model.py", "port = Field()\n")

    assert messages(project) == {"model.py": "Say of config/mirror. Not changed: config/prod.yml."}
    project.write("config/prod.yml", "port: 1\n")
    assert messages(project) == {}


def test_the_guide_must_change_only_when_a_strategy_is_added(project):
    check = {"paths": ["strategy/*.go"], "also_change": ["GUIDE.md"], "new_files": True}
    add_check(project, "guide/strategies", check)
    for name in ("edited", "removed", "moved"):
        project.write(f"strategy/{name}.go", f"package {name}\n")
    project.commit()
    project.write("strategy/edited.go", "package changed\n")
    project.git("rm", "-q", "strategy/removed.go")
    project.git("mv", "strategy/moved.go", "strategy/renamed.go")
    project.write("strategy/added.go", "package added\n")

    assert found(project) == ["strategy/added.go:1"]


def test_a_check_on_files_is_silent_on_other_branches(project):
    examples = {"violates": "TODO", "passes": "done"}
    check = {"paths": ["*.py"], "if_content": "TODO", "examples": examples}
    add_check(project, "release/finished", check | {"branches": ["release/*"]})
    project.commit()
    project.write("a.py", "TODO\n")
    writing = ("explain", "--write", "b.py", "--text", "TODO")

    assert found(project) == found(project, "--all") == project.dd_json(*writing)["checks"] == []
    assert project.dd_json(*writing, "--branch", "release/2")["checks"][0]["findings"]
    project.git("switch", "-qc", "release/1")
    assert found(project) == found(project, "--all") == ["a.py:1"]


def test_a_name_given_twice_stands_for_one_text(project):
    check = {"paths": ["ui/<name>/<name>.tsx"], "also_change": ["docs/<name>.md"]}
    add_check(project, "docs/named", check)
    project.write("ui/menu/menu.tsx", "x\n")
    project.write("ui/menu/index.tsx", "x\n")

    assert list(messages(project)) == ["ui/menu/menu.tsx"]
