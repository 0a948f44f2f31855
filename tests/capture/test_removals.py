"""What an agent deletes or archives without going through the inbox."""

import shlex

import pytest

from deltadictum_core.index.compile import compile_store
from tests.support.acting import let_the_clock_tick
from tests.support.project import DELTADICTUM
from tests.support.working import proposal, with_a_store

DD = shlex.join(map(str, DELTADICTUM))
FILE = ".dd/memories/a.toml"


@pytest.fixture
def worker(project):
    worker = with_a_store(project)
    project.remember("by/person", name="a")
    project.write(FILE, f"# A comment\n{project.read(FILE)}")
    return worker


def does(worker, command):
    worker.bash(command)
    done = worker.project.run(["sh", "-c", command])
    assert done.returncode == 0, done.stderr
    return worker.ran(command).text


def told(worker):
    compile_store(worker.project.root)  # On a busy machine, a hook would not wait for that.
    return worker.read("tests/a.py").text


def removed(project):
    return [item["memory"]["topic"] for item in project.dd_json("review")["removed"]]


@pytest.mark.parametrize(
    "command",
    [
        f"rm {FILE}",
        "cd .dd/memories && rm *.toml",
        "rm -r .dd/memories",
        "find .dd/memories -name '*.toml' -delete",
        f"git add {FILE} && git rm -qf {FILE}",
        f"mv {FILE} old.txt",
        f"""{shlex.quote(DELTADICTUM[0])} -c 'import os; os.remove("{FILE}")'""",
        f"""(echo 'status = "archived"'; cat {FILE}) > new && cat new > {FILE}""",
        f"{DD} archive by/person",
    ],
)
def test_a_removal_waits_for_a_person_who_can_undo_it(worker, project, command):
    assert ".dd/inbox/" in does(worker, command)
    assert removed(project) == ["by/person"]
    assert told(worker) == ""

    project.dd("restore", "a.toml")

    assert "\n[TRAP] Title of by/person" in told(worker)
    assert "# A comment" in project.read(FILE)
    assert removed(project) == []


def test_only_a_person_can_agree_to_a_removal(worker, project):
    does(worker, f"rm {FILE}")
    does(worker, f"{DD} review by/person")
    assert removed(project) == ["by/person"]
    assert "1 to review" in worker.start().notice
    project.dd("review", "a.toml")
    assert (removed(project), project.dd_json("list")) == ([], [])


def test_a_rejected_candidate_comes_back_as_one(worker, project):
    project.remember("by/agent", status="candidate")
    does(worker, f"{DD} reject by/agent")
    assert removed(project) == ["by/agent"]
    project.dd("restore", "by/agent")
    assert len(project.dd_json("review")["candidates"]) == 1


@pytest.mark.parametrize("verb", ["rebase", "merge"])
def test_a_conflict_resolved_by_deleting_stays_resolved(worker, project, verb):
    project.commit()
    project.git("switch", "-qc", "topic")
    project.write(FILE, f"# Another comment\n{project.read(FILE)}")
    project.commit()
    project.git("switch", "-q", "main")
    project.git("rm", "-q", FILE)
    project.commit()
    project.git("switch", "-q", "topic")
    assert project.run(["git", verb, "main"]).returncode == 1

    does(worker, f"git rm -q {FILE}")
    does(worker, f"git add -A && GIT_EDITOR=true git {verb} --continue")

    assert (project.git("ls-files", FILE), project.git("status", "--porcelain")) == ("", "")
    assert removed(project) == ["by/person"]


def test_a_committed_deletion_leaves_the_tree_clean(worker, project):
    project.commit()
    assert "kept a copy" in does(worker, f"git rm -q {FILE} && git commit -qm gone")
    assert project.git("status", "--porcelain") == ""
    project.git("checkout", "-q", "HEAD~1")
    assert removed(project) == []


@pytest.mark.parametrize("command", [f"{DD} import", f"sed -i.bak s/absent/x/ {FILE}"])
def test_a_call_that_changes_nothing_leaves_a_persons_decision(worker, project, command):
    project.write("CLAUDE.md", "# Money\nAmounts in `src/store.py` are cents.\n")
    project.dd("import")
    project.remember("by/person", name="a", status="candidate", updated="2020-01-01T00:00:00Z")
    does(worker, "ls")
    project.dd("accept", "by/person")
    accepted = project.read(FILE)
    let_the_clock_tick()

    does(worker, command)

    assert project.read(FILE) == accepted


def test_a_rejected_proposal_stays_out_of_git_on_a_branch_older_than_dd(worker, project):
    project.dd("init")
    project.commit()
    worker.proposed(proposal(body="Use the password: hunter2hunter2", kind="none"))
    project.git("checkout", "-q", "HEAD~1")
    project.git("add", "-A")
    assert (project.root / ".dd/inbox/lesson.json").exists()
    assert project.git("status", "--porcelain") == ""


def test_renames_checkouts_and_a_persons_removals_are_not_listed(worker, project):
    project.remember("person/deleted", name="b")
    project.remember("person/archived", name="c")
    project.commit()
    project.dd("archive", "person/archived")
    (project.root / ".dd/memories/b.toml").unlink()
    does(worker, "rm -f .dd/memories/b.toml; touch .dd/memories/c.toml")
    does(worker, f"mv {FILE} .dd/memories/moved.toml")
    assert removed(project) == []
    project.commit()
    does(worker, "ls .dd/memories && git checkout -q HEAD~2")
    assert project.dd_json("list", "--all") == []
