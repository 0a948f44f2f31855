"""The commands see the same sources as the hook, and name them."""

import json
import os

import pytest

from tests.support.acting import Actor
from tests.support.project import Project
from tests.teams.conftest import PACK, WEB, forbidding, remember_in

APP = f"{WEB}/src/app.js"
LABELS = {
    "from/package": "package packages/web",
    "from/project": "project",
    "from/pack": "pack style",
    "from/personal": "personal",
}


def add(project, topic, *more, **options):
    said = ("--kind", "trap", "--title", f"Title of {topic}", "--body", f"Body of {topic}.")
    rest = ("--not-derivable", "Nothing shows it.", "--path", "src/*.js")
    return project.dd("add", "--topic", topic, *said, *rest, *more, **options)


@pytest.mark.parametrize("cwd", [".", WEB])
def test_every_command_that_shows_a_memory_names_its_source(monorepo, cwd):
    fired = monorepo.dd_json("explain", "--edit", monorepo.root / APP, cwd=cwd)["fires"]
    listed = monorepo.dd_json("list", cwd=cwd)
    table = monorepo.dd("list", cwd=cwd).stdout.splitlines()
    recalled = monorepo.dd("recall", "body", cwd=cwd).stdout

    assert {each["topic"]: each["source"] for each in fired} == LABELS
    assert {each["topic"]: each.get("source", "project") for each in listed} == LABELS
    assert monorepo.dd_json("status", cwd=cwd)["sources"] == dict.fromkeys(LABELS.values(), 1)
    for topic, label in LABELS.items():
        assert any(row.split()[0] == topic and f"  {label}  " in row for row in table)
        assert label == "project" or f"{topic} ({label})" in recalled
    assert "source    pack style" in monorepo.dd("show", "from/pack", cwd=cwd).stdout
    assert "package packages/web: 1" in monorepo.dd("doctor", cwd=cwd, code=None).stdout


def test_explain_says_who_won_a_topic_and_takes_several_actions(monorepo, folders):
    remember_in(folders["package"], "from/project", paths=["**/*.js"], title="The package's")
    remember_in(folders["pack"], "from/project", paths=["**/*.js"], name="loser")
    no_pip = {"if_command": "pip", "unless_command": "uv", "say": "Use uv."}
    no_pip["examples"] = {"violates": "pip", "passes": "uv pip"}
    remember_in(folders["package"], "no/pip", paths=["none"], check=no_pip)

    def sources(*actions):
        fired = monorepo.dd_json("explain", *actions)["fires"]
        return sorted(each["source"] for each in fired if each["topic"] == "from/project")

    assert sources("--edit", APP) == ["package packages/web"]
    assert sources("--edit", "src/tool.js", "--edit", APP) == ["package packages/web", "project"]
    why = monorepo.dd("explain", "--edit", "src/tool.js", f"{PACK}/memories/loser.toml").stdout
    assert "from pack style, is overridden by the project" in why
    assert "The package's" in monorepo.dd("show", "from/project", cwd=WEB).stdout
    assert "overridden in packages/web" in monorepo.dd("show", "from/project").stdout
    runs = ("explain", "--run", "pip install x", "--run", "uv pip install x")
    assert "objects to the command" in monorepo.dd(*runs, cwd=WEB).stdout
    assert monorepo.dd_json(*runs)["checks"] == []


def test_check_runs_every_sources_checks_but_a_persons_unless_asked(monorepo, folders):
    for kind, folder in folders.items():
        remember_in(folder, f"no/{kind}", check=forbidding(f"bad{kind}x", ["**/*"]), name="same")
    remember_in(folders["project"], "no/both", check=forbidding("old", ["**/*"]))
    remember_in(folders["package"], "no/both", check=forbidding("new", ["**/*"]))
    monorepo.commit()
    for path in (APP, "src/tool.js"):
        monorepo.write(path, " ".join(["old", "new", *(f"bad{kind}x" for kind in folders)]))

    def found(*options, cwd="."):
        rows = monorepo.dd_json("check", *options, code=1, cwd=cwd)
        return sorted((row["path"], row["message"], row.get("source")) for row in rows)

    expected = [
        (APP, "No badpackagex.", "package packages/web"),
        (APP, "No badpackx.", "pack style"),
        (APP, "No badprojectx.", None),
        (APP, "No new.", "package packages/web"),
        ("src/tool.js", "No badpackx.", "pack style"),
        ("src/tool.js", "No badprojectx.", None),
        ("src/tool.js", "No old.", None),
    ]
    assert found() == found("--all") == found(cwd=WEB) == expected
    assert {row[2] for row in set(found("--personal")) - set(expected)} == {"personal"}
    assert "[no/pack] (pack style)" in monorepo.dd("check", code=1).stdout


def test_lint_judges_each_source_by_what_can_be_mended_there(monorepo, folders):
    gone = [{"type": "file", "path": "gone.md"}]
    for kind, folder in folders.items():
        remember_in(folder, f"idle/{kind}", paths=["nowhere/*.c"], evidence=gone)
        (folder / "broken.toml").write_text("topic = ")
    monorepo.write(APP, "// dd-ignore: from/pack\n")
    monorepo.write(".dd/config.json", '{"packs": {"off": ["idle/pak"]}}')

    def files(*options):
        return {problem["file"] for problem in monorepo.dd_json("lint", *options, code=1)}

    shared = files()
    assert "`deltadictum lint --personal`" in monorepo.dd("list").stderr
    assert {name for name in shared if "from-" not in name} == {
        ".dd/config.json",
        ".dd/memories/broken.toml",
        ".dd/memories/idle-project.toml",
        f"{WEB}/.dd/memories/broken.toml",
        f"{WEB}/.dd/memories/idle-package.toml",
        f"{PACK}/memories/broken.toml",
    }
    assert files("--personal") - shared == {(folders["personal"] / "broken.toml").as_posix()}


def test_a_change_goes_to_the_memorys_own_source_and_never_to_a_pack(monorepo, folders):
    add(monorepo, "new/package", "--candidate", cwd=f"{WEB}/src")
    add(monorepo, "new/personal", "--candidate", "--personal")
    assert "new/personal (personal)" in monorepo.dd("review").stdout

    monorepo.dd("accept", "new/package", "new/personal")
    refused = monorepo.dd("archive", "from/project", "from/package", "from/pack", code=None)
    edited = (folders["personal"] / "from-personal.toml").read_text().replace("Body", "New text")
    monorepo.dd("edit", "from/personal", "--file", "-", input=edited)

    assert refused.returncode
    assert "pack off" in refused.stderr
    live = {each["topic"]: each for each in monorepo.dd_json("list")}
    assert set(live) == {*LABELS, "new/package", "new/personal"}
    assert live["new/package"]["triggers"][0]["paths"] == ["src/*.js"]
    assert live["from/personal"]["body"] == "New text of from/personal."
    [changed] = monorepo.git("status", "--porcelain", "-uall").splitlines()
    assert changed.startswith(f"?? {WEB}/.dd/memories/new-package")
    assert "personal" not in monorepo.dd("export").stdout


def test_personal_memories_need_no_project(tmp_path):
    bare = Project(tmp_path / "bare", tmp_path / "home", opted_in=False)

    added = add(bare, "my/rule", "--personal")

    assert f"{bare.home.as_posix()}/.config/deltadictum/memories/my-rule" in added.stdout
    assert added.stderr == ""
    assert "[PERSONAL] [TRAP] Title of my/rule" in bare.dd("explain", "--edit", "src/a.js").stdout
    bare.dd("archive", "my/rule")
    assert bare.dd_json("list") == []
    assert [path.name for path in bare.root.iterdir()] == [".git"]


def test_health_counts_every_source_and_maintenance_retires_no_packs_memory(monorepo, folders):
    never = [{"on": ["read"], "paths": ["**/*.js"], "symbols": ["absentName"]}]
    for kind in ("project", "pack"):
        remember_in(folders[kind], f"idle/{kind}", triggers=never, origin="model_initiated")
    remember_in(folders["package"], "cites/app", evidence=[{"type": "file", "path": "src/app.js"}])
    monorepo.write(".dd/config.json", '{"retire": {"after_sessions": 1}}')
    monorepo.commit()
    for file in monorepo.root.rglob("*.toml"):
        os.utime(file, (1e9, 1e9))
    Actor(monorepo).runs(f"cat {APP}")
    monorepo.git("mv", APP, f"{WEB}/src/main.js")

    health = monorepo.dd("health").stdout
    done = monorepo.dd_json("maintain", "--follow-renames")

    assert "from/pack (pack style)" in health
    assert f"cites/app (package {WEB})" in health
    assert [each["topic"] for each in done["retired"]] == ["idle/project"]
    assert [(each["topic"], each["new"]) for each in done["followed"]] == [
        ("cites/app", "src/main.js")
    ]


def test_a_package_that_moves_keeps_its_checks_and_its_old_findings(monorepo, folders):
    remember_in(folders["package"], "web/no-let", check=forbidding("let", ["src/*.js"]))
    monorepo.commit()
    monorepo.git("mv", WEB, "packages/site")
    monorepo.write("packages/site/src/new.js", "let c;\nlet d;\n")

    done = monorepo.dd("check", "--base", "main", "--json", code=1)

    assert {it["path"] for it in json.loads(done.stdout)} == {"packages/site/src/new.js"}
    assert done.stderr == ""


def test_a_gate_fails_where_a_sparse_checkout_lacks_a_changed_packages_checks(monorepo):
    monorepo.write(f"{WEB}/src/app.js", "let c;\n")
    monorepo.commit()
    monorepo.git("sparse-checkout", "set", ".dd")

    assert f"add {WEB}/.dd`" in monorepo.dd("check", "--base", "HEAD^", code=1).stderr
    assert f"Skipped the package {WEB}" in monorepo.dd("check", "--all").stderr
    assert monorepo.dd("check").stderr == ""


def test_doctor_names_a_pack_that_lies_in_a_package(monorepo):
    remember_in(monorepo.root / WEB / ".dd/packs/inner/memories", "from/inner")
    assert f"those in {WEB} do not: inner" in monorepo.dd("doctor", code=None).stdout
