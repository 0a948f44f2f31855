"""What the hook delivers from packages, packs and a person's own memories."""

import re
import shutil

from tests.support.hook import Agent
from tests.support.project import Project
from tests.teams.conftest import WEB, forbidding, remember_in

APP = f"{WEB}/src/app.js"


def heard(reply):
    return sorted(re.findall(r"Title of (\S+)", reply.text))


def test_all_four_sources_arrive_once_and_name_themselves(monorepo):
    agent = Agent(monorepo)
    assert "4 live memories" in agent.start().notice

    text = agent.read(APP).text

    assert sorted(line for line in text.split("\n") if line[0] == "[") == [
        "[PACK style] [TRAP] Title of from/pack - Body of from/pack.",
        "[PACKAGE packages/web] [TRAP] Title of from/package - Body of from/package.",
        "[PERSONAL] [TRAP] Title of from/personal - Body of from/personal.",
        "[TRAP] Title of from/project - Body of from/project.",
    ]
    assert Agent(monorepo, agent.session, cwd=WEB).read(APP).text == ""
    assert "from/package" not in heard(Agent(monorepo).read("src/tool.js"))
    assert monorepo.git("status", "--porcelain") == ""
    files = [file for file in monorepo.root.rglob("*") if file.is_file()]
    assert [file for file in files if b"Body of from/personal" in file.read_bytes()] == []


def test_on_one_topic_the_nearest_source_wins_where_it_reaches(project, folders):
    inner = project.root / WEB / "admin/.dd/memories"
    for name, folder in (folders | {"inner": inner}).items():
        remember_in(folder, "style/tabs", paths=["**/*.js"], title=f"Title of {name}")

    def winner(path):
        return heard(Agent(project).read(path))

    assert winner(f"{WEB}/admin/a.js") == ["inner"]
    assert winner(APP) == ["package"]
    assert winner("packages/website/a.js") == ["project"]
    (folders["project"] / "style-tabs.toml").unlink()
    assert winner("a.js") == ["pack"]
    project.write(".dd/config.json", '{"packs": {"off": ["style/tabs"]}}')
    assert winner("a.js") == ["personal"]
    assert winner(APP) == ["package"]


def test_a_packages_memory_on_a_command_arrives_where_the_command_works(project, folders):
    on_tests = [{"on": ["run"], "commands": ["npm test"]}]
    for name in ("package", "project"):
        remember_in(folders[name], "npm/test", triggers=on_tests, title=f"Title of {name}")
    on_failure = [{"on": ["failure"], "output": ["heap limit"]}]
    remember_in(folders["package"], "npm/heap", triggers=on_failure)
    cases = {
        (".", "npm test"): ["project"],
        (WEB, "npm test"): ["package"],
        (".", f"cd {WEB} && npm test"): ["package"],
        (".", f"npm test --prefix={WEB}"): ["package"],
        (WEB, "cd ../.. && npm test"): ["project"],
    }

    assert {case: heard(Agent(project, cwd=case[0]).bash(case[1])) for case in cases} == cases

    def fail(command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return heard(Agent(project).send("PostToolUseFailure", **call, error="heap limit"))

    assert (fail("node a"), fail(f"node {WEB}/a")) == ([], ["npm/heap"])


def test_a_source_that_appears_changes_or_goes_is_noticed(project, folders):
    project.remember("from/project", paths=["**/*.js"])
    project.write(".gitignore", "/packages/\n")
    expected = ["from/project"]
    assert heard(Agent(project).read(APP)) == expected

    for kind in ("package", "pack", "personal"):
        remember_in(folders[kind], f"from/{kind}", paths=["**/*.js"])
        expected = sorted([*expected, f"from/{kind}"])
        assert heard(Agent(project).read(APP)) == expected

    remember_in(folders["personal"], "from/personal", paths=["**/*.js"], body="Edited in place.")
    shutil.rmtree(folders["package"].parent)
    (agent := Agent(project)).prompt()
    text = agent.read(APP).text
    assert "Edited in place." in text
    assert "from/package" not in text


def test_the_checks_of_every_source_judge_a_turn(monorepo, folders):
    words = {kind: f"bad{kind}x" for kind in folders}
    for kind, folder in folders.items():
        remember_in(folder, f"no/{kind}", check=forbidding(words[kind], ["**/*.js"]), name="same")
    monorepo.commit()
    agent = Agent(monorepo, cwd=WEB)
    agent.prompt()
    for path in (APP, "src/tool.js"):
        call = {"file_path": str(monorepo.root / path), "content": " ".join(words.values())}
        agent.call("Write", **call)
        monorepo.write(path, call["content"])
        agent.send("PostToolUse", tool_name="Write", tool_input=call, tool_response={})

    found = re.findall(r"No bad(\w+)x\. \((\S+):1\)", agent.stop().text)

    everywhere = {(kind, path) for kind in folders for path in (APP, "src/tool.js")}
    assert set(found) == everywhere - {("package", "src/tool.js")}


def test_another_repository_in_the_tree_is_a_project_of_its_own(project):
    project.remember("from/outer", paths=["**/*.js"])
    Project(project.root / "vendor/lib", project.home).remember("from/inner", paths=["*.js"])

    text = Agent(project).read("vendor/lib/a.js").text

    assert "\n[TRAP] Title of from/inner" in text
    assert "from/outer" not in text
    edits = ("explain", "--edit", "vendor/lib/a.js")
    assert [it["topic"] for it in project.dd_json(*edits)["fires"]] == ["from/inner"]
    assert "vendor/lib is a project of its own" in project.dd(*edits, "--edit", "b.js").stderr


def test_a_packs_evidence_is_not_looked_for_and_a_packages_is(project, folders):
    project.write(f"{WEB}/notes.md", "why\n")
    cited = [{"type": "file", "path": "notes.md"}]
    for kind in ("package", "pack"):
        remember_in(folders[kind], f"from/{kind}", paths=["**/*.js"], evidence=cited)
    assert "STALE" not in Agent(project).read(APP).text

    (project.root / WEB / "notes.md").unlink()

    assert re.findall(r"\[STALE EVIDENCE\] \[(\w+)", Agent(project).read(APP).text) == ["PACKAGE"]


def test_personal_memories_arrive_in_a_repository_without_dd_and_leave_nothing(tmp_path):
    bare = Project(tmp_path / "bare", tmp_path / "home", opted_in=False)
    mine = tmp_path / "settings/deltadictum/memories"
    remember_in(mine, "my/rule", paths=["app/src/*.js"], check=forbidding("oops", ["**/*.js"]))
    remember_in(mine, "my/other", paths=["src/*.js"])
    env = {"XDG_CONFIG_HOME": str(tmp_path / "settings")}
    bare.write("app/src/a.js")
    before, agent = sorted(bare.root.rglob("*")), Agent(bare, cwd="app", env=env)

    assert agent.start().output == agent.prompt().output == {}
    assert heard(agent.edit("app/src/a.js")) == ["my/rule"]
    assert agent.read("app/src/a.js").output == agent.stop().output == {}
    agent.start("compact")
    assert heard(agent.read("app/src/a.js")) == ["my/rule"]
    assert sorted(bare.root.rglob("*")) == before

    # Their globs start at git's top level, even where the project starts further down.
    (bare.root / "app/.dd/memories").mkdir(parents=True)
    assert heard(Agent(bare, cwd="app", env=env).read("app/src/a.js")) == ["my/rule"]


def test_a_packages_name_is_no_glob(project):
    folders = ("apps/[id] é", "apps/{a,b}")
    for folder in folders:
        remember_in(project.root / folder / ".dd/memories", "in/package", paths=["*.js"])

    found = [heard(Agent(project).read(f"{folder}/a.js")) for folder in (*folders, "apps/a")]

    assert found == [["in/package"], ["in/package"], []]
