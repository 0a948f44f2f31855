"""The suite format, `eval init`, and what the shipped suite must hold."""

import re
import shutil

import pytest

from deltadictum_core.errors import DDError
from deltadictum_core.model.status import live_memories
from deltadictum_eval.inline import text_to_add
from deltadictum_eval.suite.hashing import task_hash
from deltadictum_eval.suite.loading import SHIPPED, load_suite
from deltadictum_eval.suite.placebo import placebo_memories
from deltadictum_eval.workspace.clone import fresh_clone
from tests.eval.suites import write_suite
from tests.support.marks import needs_ast_grep
from tests.support.project import REPOSITORY, Project


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"prompt": None}, "prompt: is missing"),
        ({"prompt": 3}, "prompt: must be text"),
        ({"promt": "x"}, "promt: is not a known key"),
        ({"project": "shpo"}, "is not in projects/"),
        ({"key_memories": ["rates/evn"]}, "key_memories[0]: "),
        ({"key_memories": None}, "or set `control = true`"),
        ({"check": {}}, "check: cannot fail"),
        ({"check": {"answer": ["("]}}, "check.answer[0]: is not a regular expression"),
        ({"correct": {"delete": ["../x"]}}, "correct.delete[0]: must be a path inside"),
        ({"correct": {"files": {".git/config": ""}}}, "must be a path inside"),
        ({"correct": {"commit": "main"}}, "must be a commit's hash"),
        ({"correct": {"commit": "0" * 40}}, "needs a project with a `repository`"),
        (
            {"requirements": [{"text": "x", "decided_by": "me"}]},
            "is not one of check, memory_check, judge",
        ),
    ],
)
def test_a_bad_field_is_named_with_its_file(project, changes, fault):
    with pytest.raises(DDError, match=rf"raise-rate\.toml:\d+.*{re.escape(fault)}"):
        load_suite(write_suite(project, **changes))


def test_every_bad_field_is_reported_at_once(project):
    write_suite(project, {"timeout": 0, "suite": ""})

    done = project.dd("eval", "prove", "suite", code=1)

    assert "timeout" in done.stderr
    assert "suite: is empty" in done.stderr


def test_a_tasks_hash_follows_its_content_and_not_its_place(project, tmp_path):
    def hashed(folder):
        return task_hash(load_suite(folder).tasks[0])

    suite = write_suite(project)
    hashes = [hashed(suite)]
    assert hashed(shutil.copytree(suite, tmp_path / "moved")) == hashes[0]

    for name, old, new in [
        ("tasks/raise-rate.toml", "Raise", "Lift"),
        ("projects/shop/files/shop.py", "5", "6"),
        ("projects/shop/memories/even.toml", "Body", "Text"),
    ]:
        project.write(f"suite/{name}", project.read(f"suite/{name}").replace(old, new))
        hashes.append(hashed(suite))
    assert len(set(hashes)) == 4


def test_init_starts_a_suite_that_proves(project):
    project.remember()
    project.commit()

    project.dd("eval", "init")

    assert [it["proved"] for it in project.dd_json("eval", "prove", "dd-suite")] == [True]
    assert len(load_suite(project.root / "dd-suite").projects[0].memories) == 1
    assert "already exists" in project.dd("eval", "init", code=1).stderr


def test_init_needs_a_commit(project):
    assert "starts from a commit" in project.dd("eval", "init", code=1).stderr


def test_a_clone_shows_neither_the_memories_nor_a_suite_kept_in_the_repository(project):
    project.remember()
    project.write("code.py")
    project.commit()
    first = project.git("rev-parse", "HEAD")
    project.dd("eval", "init")
    project.commit()
    [file] = project.root.glob("dd-suite/projects/*/project.toml")
    file.write_text(file.read_text().replace(first, project.git("rev-parse", "HEAD")))

    with fresh_clone(load_suite(project.root / "dd-suite").projects[0]) as clone:
        assert {path.name for path in clone.iterdir()} == {".git", "code.py"}
        assert project.git("-C", clone, "log", "--all", "--name-only", "--format=") == "code.py"


def test_the_manuals_example_loads(project):
    manual = (REPOSITORY / "docs/suites.md").read_text("utf-8")
    [example] = re.findall(r"(?s)```toml\n(# tasks/.*?)```", manual)
    shutil.copytree(SHIPPED, project.root / "suite")
    project.write("suite/tasks/example.toml", example)

    [proof] = project.dd_json("eval", "prove", "suite", "--task", "example")

    assert (proof["catches_naive"], proof["warnings"]) == (True, [])


def test_the_shipped_suite_is_broad_enough():
    suite = load_suite()
    controls = [task for task in suite.tasks if task.control]

    assert len(suite.tasks) >= 26
    assert 0.3 <= len(controls) / len(suite.tasks) <= 0.4
    assert len({task.situation for task in suite.tasks}) >= 20
    assert all(task.naive and task.memory_check for task in suite.tasks if not task.control)
    assert "A model wrote" in suite.written_by


@pytest.mark.parametrize("shipped", load_suite().projects, ids=lambda it: it.name)
@needs_ast_grep
def test_the_shipped_memories_pass_lint(shipped, tmp_path):
    shutil.copytree(shipped.folder, tmp_path / "clone")
    shutil.copytree(shipped.memories_folder, tmp_path / "clone/.dd/memories")

    project = Project(tmp_path / "clone", tmp_path / "home")

    assert project.dd_json("status")["live"] == len(live_memories(shipped.memories)) > 0
    assert project.dd_json("lint") == []


def test_one_shipped_project_has_knowledge_of_a_real_size():
    memories = load_suite().task("overdue-loans").project.memories

    assert len(text_to_add("", memories)) / 4 >= 6000


def test_a_placebo_keeps_the_triggers_and_the_length_and_drops_the_knowledge():
    memories = {it.id: it for it in load_suite().task("next-day-booking").project.memories}

    placebos = placebo_memories(memories.values())

    assert set(memories) - set(placebos) == {"carrier-next-day-2024"}
    for id, placebo in placebos.items():
        real = memories[id]
        assert placebo.triggers == real.triggers
        assert abs(len(placebo.title + placebo.body) - len(real.title + real.body)) < 60
        assert real.title not in placebo.title + placebo.body
