import pytest


def test_a_command_s_events_and_what_they_fire(project):
    project.write("tests/a.py")
    project.remember("a/b")
    command = "cat a.py; touch made; git push"
    assert project.dd("explain", "--run", command, cwd="tests").stdout == (
        "Events\n"
        "  read   tests/a.py\n"
        "  write  tests/made\n"
        f"  run    {command}\n\n"
        "1 memory would arrive, in a message of about 45 tokens\n"
        "  a/b  through triggers[0] paths, at read tests/a.py\n"
        "    [TRAP] Title of a/b - Body of a/b.\n"
    )
    assert not (project.root / "tests/made").exists()


@pytest.mark.parametrize(
    ("action", "trigger", "fields"),
    [
        (["--prompt", "Write the RELEASE note"], {"on": ["prompt"], "keywords": ["release notes"]},
         ["keywords"]),
        (["--prompt", "look at @db/a.sql"], {"on": ["read"], "paths": ["db/"]}, ["paths"]),
        (["--search", "vacuum", "--in", "db"],
         {"on": ["search"], "paths": ["db/"], "symbols": ["vacuum"]}, ["paths", "symbols"]),
        (["--write", "db/a.sql", "--text", "vacuum;"], {"on": ["edit"], "symbols": ["vacuum"]},
         ["symbols"]),
    ],
)  # fmt: skip
def test_each_action_names_the_fields_that_fired(project, action, trigger, fields):
    project.write("db/a.sql")
    project.remember("a/b", triggers=[trigger])
    assert [hit["fields"] for hit in project.dd_json("explain", *action)["fires"]] == [fields]


@pytest.mark.parametrize(
    ("keys", "path", "reason"),
    [
        ({"paths": ["*.py"]}, "tests/a.py", "did you mean `**/*.py`?"),
        ({"status": "candidate"}, "tests/a.py", "deltadictum accept a/b"),
        ({"triggers": [{"on": ["read"], "paths": ["**"]}]}, "a.py", "it is on read, not edit"),
        ({}, "../outside.py", "no event in this project"),
    ],
)
def test_why_a_memory_did_not_fire(project, keys, path, reason):
    project.remember("a/b", **keys)
    verdict = project.dd_json("explain", "--edit", path, "a/b")["memory"]
    assert not verdict["fires"]
    assert reason in "\n".join(verdict["reasons"])
