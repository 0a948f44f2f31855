"""What an agent deletes or archives without going through the inbox."""

import shlex

import pytest

from deltadictum_core.index.compile import compile_store
from tests.support.project import DELTADICTUM
from tests.support.working import with_a_store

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


def test_a_file_deleted_twice_stays_deleted(worker, project):
    assert "delete it again" in does(worker, f"rm {FILE}")
    does(worker, f"rm {FILE}")
    assert project.dd_json("list", "--all") == []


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
