"""A finding goes to the session that wrote it, and to no other."""

import random
import re
import shutil
import sys

import pytest

from tests.core.checks.samples import BUMP, NEVER, NO_PRINT, OLD
from tests.support.acting import Actor, let_the_clock_tick
from tests.support.project import Project

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="runs commands in a POSIX shell")


def places(reply):
    return re.findall(r"\((\S+:\d+)\)$", reply.text, re.MULTILINE)


@pytest.fixture
def agent(project):
    project.remember("style/no-print", triggers=NEVER, check=NO_PRINT)
    project.write("src/a.py", OLD)
    project.commit()
    agent = Actor(project)
    agent.prompt()
    return agent


def commit_on_a_branch(project, name="other"):
    project.git("checkout", "-q", "-b", name)
    project.write("src/a.py", OLD + "print('theirs')\n")
    project.write("src/theirs.py", "print(1)\n")
    project.commit()
    project.git("checkout", "-q", "main")


def test_what_others_write_or_commit_while_the_agent_reads_is_not_its_own(project, agent):
    other = Actor(project)
    other.prompt()
    agent.read("src/a.py"), agent.runs("git log"), agent.writes("src/fine.py", "x = 1\n")
    project.write("src/committed.py", "print(1)\n")
    project.commit()
    with agent.running("cat src/a.py"):
        project.write("src/person.py", "print(1)\n")
    other.writes("src/other.py", "print(1)\n")
    assert agent.stop().output == {}
    assert places(other.stop()) == ["src/other.py:1"]


def test_in_one_file_each_line_stays_its_authors(project, agent):
    project.write("src/a.py", OLD + "print('before')\n")
    agent.appends("src/a.py", "print('old')\n")
    project.write("src/a.py", project.read("src/a.py") + "print('after')\n")
    assert places(agent.stop()) == ["src/a.py:5"]


def test_where_two_sessions_ran_commands_the_person_is_told(project, agent):
    other = Actor(project)
    other.prompt()
    with agent.running(), other.running():
        project.write("src/either.py", "print(1)\n")
    with agent.running():
        other.writes("src/named.py", "print(1)\n")
    reply = agent.stop()
    assert not reply.text
    assert "src/either.py:1 (style/no-print)" in reply.notice and "named" not in reply.notice
    assert agent.stop().output == {}
    assert places(other.stop()) == ["src/named.py:1"]


def test_an_interrupted_turn_is_judged_with_the_next(project, agent):
    agent.writes("src/named.py", "print(1)\n")
    agent.generates("src/script.py", "print(1)\n")
    agent.write("src/cut.py", "print(1)\n")  # Escape: no hook follows the call.
    project.write("src/cut.py", "print(1)\n")
    agent.write("src/refused.py", "x = 1\n")
    project.write("src/refused.py", "print('by hand')\n")
    project.write("src/person.py", "print(1)\n")
    agent.prompt()
    agent.generates("src/person.py", "print(1)\nformatted = True\n")
    assert places(agent.stop()) == ["src/cut.py:1", "src/named.py:1", "src/script.py:1"]
    agent.prompt()
    assert agent.stop().output == {}


def test_a_command_that_never_ran_answers_for_nothing(project, agent):
    project.remember("deploy/ask", triggers=[{"on": ["run"], "commands": ["deploy"]}], hold=True)
    project.dd("compile")
    assert agent.bash("deploy").held
    project.write("src/person.py", "print(1)\n")
    assert agent.stop().output == {}
    agent.bash("./refused")
    project.write("src/later.py", "print(1)\n")
    assert not agent.stop().text


def test_a_background_job_answers_until_it_is_known_to_have_ended(project, agent):
    with agent.running(backgroundTaskId="b1") as call:
        pass
    assert agent.stop(background_tasks=[{"id": "b1"}]).output == {}
    project.write("src/job.py", "print(1)\n")
    agent.prompt(f"<task-notification><tool-use-id>{call}</tool-use-id></task-notification>")
    let_the_clock_tick()
    project.write("src/person.py", "print(1)\n")
    assert places(agent.stop()) == ["src/job.py:1"]

    agent.prompt()
    with agent.running("./generate > log 2>&1 &"):
        pass
    project.write("src/detached.py", "print(1)\n")
    assert places(agent.stop()) == ["src/detached.py:1"]


def test_a_server_from_an_earlier_turn_does_not_answer_for_a_persons_edits(project, agent):
    with agent.running("npm run dev", backgroundTaskId="b1"):
        pass
    agent.stop(background_tasks=[{"id": "b1"}]), agent.prompt(), let_the_clock_tick()
    project.write("src/person.py", "print(1)\n")
    assert not agent.stop(background_tasks=[{"id": "b1"}]).text


@pytest.mark.parametrize("how", ["named", "script", "made by the call", "moved there"])
def test_a_sibling_worktree_is_judged(project, agent, how):
    tree = Project(project.root.parent / "tree", project.home, git=False, opted_in=False)
    script = "sh -c 'printf \"$0\" > \"$(echo src/b).py\"' 'print(1)\\n'"
    if how == "made by the call":
        agent.runs(f"git worktree add -q ../tree && cd ../tree && {script}")
    else:
        project.git("worktree", "add", "-q", tree.root)
        tree.write("src/person.py", "print(1)\n")
    if how == "named":
        agent.writes(tree.root / "src/b.py", "print(1)\n")
    elif how == "script":
        agent.runs(f"cd ../tree && {script} && git add -A && git commit -qm work")
    elif how == "moved there":
        agent.cwd = tree.root
        agent.runs(script)
        agent.cwd = project.root
    assert places(agent.stop()) == [f"{tree.root.as_posix()}/src/b.py:1"]
    agent.prompt()
    assert agent.stop().output == {}


@pytest.mark.parametrize("in_one_call", [False, True])
def test_a_commit_on_a_branch_that_the_agent_left_is_judged(project, agent, in_one_call):
    commit_on_a_branch(project, "persons")
    steps = ["git checkout -qb topic", "echo 'print(2)' >> src/a.py", "git commit -qam mine"]
    steps.append("git checkout -q main")
    for command in [" && ".join(steps)] if in_one_call else steps:
        agent.runs(command)
    reply = agent.stop()
    assert places(reply) == ["src/a.py:4"]
    assert "You committed src/a.py on the branch topic." in reply.text


@pytest.mark.parametrize("made_in_the_turn", [False, True])
@pytest.mark.parametrize(
    "command",
    [
        "git merge --squash other",
        "git merge --squash other && git commit -m squashed && git branch -D other",
        "git pull --squash . other",
        "git checkout other -- src",
        "git restore --source=other src/a.py",
        "git -c alias.take=checkout take other -- src",
        "git cherry-pick -n other",
        "git show other:src/a.py > src/a.py",
    ],
)
def test_what_git_copies_from_a_branch_is_old(project, agent, command, made_in_the_turn):
    commit_on_a_branch(project)
    if not made_in_the_turn:
        agent.prompt()
    agent.runs(f"{command} && echo 'print(2)' >> src/a.py")
    assert places(agent.stop()) == ["src/a.py:5"]


def test_a_committed_edit_is_judged_where_git_keeps_no_reflog(project, agent):
    commit_on_a_branch(project)
    project.git("config", "core.logAllRefUpdates", "false")
    shutil.rmtree(project.root / ".git/logs")
    agent.runs("git merge other")
    agent.appends("src/a.py", "print(2)\n")
    agent.runs("git commit -qam mine")
    assert places(agent.stop()) == ["src/a.py:5"]


def test_a_persons_work_stays_theirs_when_the_agent_stashes_it(project, agent):
    project.write("src/person.py", "print(1)\n")
    agent.generates("src/mine.py", "print(1)\n")
    agent.runs("git stash -u && git stash pop")
    assert places(agent.stop()) == ["src/mine.py:1"]


def test_a_file_behind_a_filter_keeps_its_old_findings(project, agent):
    for way in ("clean", "smudge"):
        project.git("config", f"filter.rot.{way}", "tr a-zA-Z n-za-mN-ZA-M")
    project.write(".gitattributes", "*.py filter=rot\n")
    project.git("add", "--renormalize", ".")
    project.commit()
    agent.prompt()
    agent.generates("src/a.py", OLD + "print('new')\n")
    assert places(agent.stop()) == ["src/a.py:4"]
    assert [found["line"] for found in project.dd_json("check", code=1)] == [4]


def test_only_the_session_that_changed_a_file_is_asked_for_its_companion(project, agent):
    project.remember("db/bump", triggers=NEVER, check=BUMP)
    agent.prompt()
    agent.runs("true")
    project.write("src/schema.sql", "create table a;\n")
    assert agent.stop().output == {}
    agent.appends("src/schema.sql", "create table b;\n")
    assert places(agent.stop()) == ["src/schema.sql:1"]


def test_files_that_the_agent_moves_under_a_check_are_judged(project, agent):
    project.write("old/b.py", "print(1)\n")
    project.commit()
    agent.prompt()
    agent.runs("mv old src/new")
    assert places(agent.stop()) == ["src/new/b.py:1"]


def test_a_flood_is_counted_and_hides_no_file_that_the_agent_named(project, agent):
    project.remember("style/no-print", triggers=NEVER, check=NO_PRINT | {"paths": ["**/*.py"]})
    agent.prompt()
    with agent.running():
        project.write("env/pyvenv.cfg")
        project.write("env/lib/library.py", "print(1)\n")
        for number in range(300):
            project.write(f"generated/{number}.py", "print(1)\n")
        project.write("tools/script.py", "print(1)\n")
    agent.writes("work/mine.py", "print(1)\n")
    reply = agent.stop()
    assert places(reply)[:2] == ["work/mine.py:1", "tools/script.py:1"]
    assert f"and {302 - len(places(reply))} more findings" in reply.text


def test_a_project_without_file_checks_keeps_no_record(project):
    project.remember()
    agent = Actor(project)
    agent.prompt(), agent.writes("tests/a.py", "x"), agent.runs("git stash list"), agent.stop()
    names = {file.name for file in project.root.glob(".dd/local/sessions/*/*")}
    assert names and names.isdisjoint({"calls.jsonl", "seen.jsonl", "turn.json"})


class Checkout:
    """Two sessions and a person in one work tree. Each bad line has its author's name in it."""

    def __init__(self, project, chance):
        self.project, self.chance, self.count = project, chance, 0
        self.agents = {name: Actor(project) for name in ("first", "second")}
        self.owed = {name: set() for name in self.agents}
        self.files, self.heard = ["src/a.py"], 0
        for agent in self.agents.values():
            agent.prompt()

    def step(self):
        who = self.chance.choice([*self.agents, "person"])
        acts = [self.write, self.write, self.write, self.use_git, self.use_git]
        self.chance.choice(acts + ([] if who == "person" else [self.script, self.end_turn]))(who)

    def new_line(self, who):
        self.count += 1
        self.owed.get(who, set()).add(line := f"print('{who} {self.count}')")
        return f"{line}\n"

    def write(self, who):
        """Often in a file that someone else has just written to."""
        line, path = self.new_line(who), self.chance.choice(self.files[-2:])
        if self.chance.random() < 0.4:
            self.files.append(path := f"src/file{self.count}.py")
            text = line
        else:
            text = self.project.read(path) + line
        self.project.write(path, text) if who == "person" else self.agents[who].writes(path, text)

    def script(self, who):
        line = self.new_line(who)
        agent, path = self.agents[who], f"src/generated{self.count}.py"
        if self.chance.random() < 0.6:
            agent.generates(path, line)
            return
        with agent.running(f"cp /elsewhere {path}"):  # The person works on meanwhile.
            self.write("person")
            self.project.write(path, line)

    def use_git(self, who):
        commands = ["git add -A && git commit -q --allow-empty -m work", "git status"]
        if who != "person":
            self.count += 1
            name = f"branch{self.count}"
            commands += ["git stash -u && git stash pop", f"git checkout -qb {name}"]
            commands += [f"git merge --squash {name}", f"git checkout {name} -- src/{name}.py"]
        command = self.chance.choice(commands)
        if "--squash" in command or " -- " in command:
            self.commit_elsewhere(name)
        if who == "person":
            self.project.run(["sh", "-c", command])
        else:
            self.agents[who].runs(command, ok=False)

    def commit_elsewhere(self, name):
        tree = self.project.root.parent / name
        self.project.git("worktree", "add", "-q", tree)
        there = Project(tree, self.project.home, git=False)
        there.write(f"src/{name}.py", self.new_line("person"))
        there.commit()

    def end_turn(self, who):
        agent = self.agents[who]
        if self.chance.random() < 0.7:  # Otherwise it is interrupted.
            self.judge(who)
        agent.prompt()

    def judge(self, who):
        for ledger in self.project.root.glob(
            f".dd/local/sessions/{self.agents[who].session}/ledger*"
        ):
            ledger.unlink()  # It would stop the findings of one file after two turns.
        reply = self.agents[who].stop()
        found = [place.split(":") for place in places(reply)]
        found += [
            (path, number)
            for path, others in re.findall(r"\((\S+):\d+\) Also at line ([\d, ]+)", reply.text)
            for number in others.split(", ")
        ]
        found += re.findall(r"\((\S+):(\d+)\) Also", reply.text)
        lines = {self.project.read(path).split("\n")[int(number) - 1] for path, number in found}
        assert lines == self.owed[who]
        self.heard, self.owed[who] = self.heard + len(lines), set()


@pytest.mark.parametrize("seed", range(4))
def test_each_of_two_sessions_hears_of_its_own_findings_and_no_others(project, agent, seed):
    checkout = Checkout(project, random.Random(seed))
    for _ in range(40):
        checkout.step()
    for who in checkout.agents:
        checkout.judge(who)
    assert checkout.heard > 5


def test_a_person_works_on_during_a_call_that_cannot_write_their_file(project, agent):
    commands = (
        "sleep 60; gh run watch 7 | tail; curl -s x/up; timeout 9 docker compose logs -f 2>&1",
        "git -C . status && git fetch && git stash list && git diff > out.patch",
        "mkdir -p out && cp README out/ && sed -i s/a/b/ out/README && rm -f x.tmp",
    )
    for number, command in enumerate(commands):
        with agent.running(command):
            project.write(f"src/person{number}.py", "print(1)\n")
    with agent.calling("mcp__linear__get_issue", id="7"):
        project.write("src/person.py", "print(1)\n")
    assert agent.stop().output == {}


def test_a_command_that_may_write_more_than_it_spells_out_answers_for_it(project, agent):
    project.write("old/b.py")
    commands = ("sleep 1; ./generate", "npm run date", 'gh api x > "$OUT"', "cp -r old src/new")
    commands += ("sed -i s/a/b/ $(./list)", "cd $DIR && echo x > a.py")
    for number, command in enumerate(commands):
        with agent.running(command):
            project.write(f"src/made{number}.py", "print(1)\n")
    assert places(agent.stop()) == [f"src/made{number}.py:1" for number in range(len(commands))]


def test_a_named_file_is_the_agents_through_a_link_and_after_a_failure(project, agent):
    (project.root / "link.py").symlink_to("src/a.py")
    agent.appends("link.py", "print(2)\n")
    call = {"tool_name": "Bash", "tool_input": {"command": "echo 'print(1)' > src/b.py; false"}}
    agent.send("PreToolUse", tool_use_id="one", **call)
    project.write("src/b.py", "print(1)\n")
    agent.send("PostToolUseFailure", tool_use_id="one", error="Exit code 1", **call)
    assert places(agent.stop()) == ["src/a.py:4", "src/b.py:1"]


def test_old_findings_stay_old_when_the_agent_moves_a_check_with_its_files(project, agent):
    agent.runs("git mv src lib && echo 'print(2)' >> lib/a.py")
    project.remember("style/no-print", triggers=NEVER, check=NO_PRINT | {"paths": ["lib/**"]})
    project.dd("compile")
    assert places(agent.stop()) == ["lib/a.py:4"]


def test_the_person_hears_of_what_the_agent_writes_after_it_was_sent_back(project, agent):
    agent.writes("src/b.py", "print(1)\n")
    assert places(agent.stop()) == ["src/b.py:1"]
    agent.appends("src/b.py", "print(2)\n")
    reply = agent.stop(again=True)
    assert (reply.text, re.findall(r"src/\S+", reply.notice)) == ("", ["src/b.py:2"])


def test_a_formatter_or_a_move_does_not_make_a_persons_lines_the_agents(project, agent):
    project.write("src/person.py", "print(1)\n")
    with agent.running("make fmt"):
        project.write("src/person.py", "x = 1\nprint(1)\nprint(2)\n")
    project.write("src/draft.py", "print(3)\n")
    agent.runs("mv src/draft.py src/moved.py")
    assert places(agent.stop()) == ["src/person.py:3"]
