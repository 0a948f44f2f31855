import json
import os

import pytest

from deltadictum_core import limits
from deltadictum_core.errors import DDError
from deltadictum_core.model.problems import InvalidMemory
from deltadictum_core.store.files import memory_files, parse_memory
from tests.core.store.samples import BY_HAND, SCHEMA_8, statuses
from tests.support.project import memory_data


def problems(content, name="m.toml"):
    with pytest.raises(InvalidMemory) as raised:
        parse_memory(content, name)
    return raised.value.problems


@pytest.mark.parametrize(("text", "name"), [(BY_HAND, "m.toml"), (SCHEMA_8.decode(), "m.json")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_encodings_and_line_ends_make_no_difference(text, name, encoding):
    saved = text.replace("\n", "\r\n").encode(encoding)
    assert parse_memory(saved, name) == parse_memory(text, name)


def test_toml_problems_carry_their_lines():
    text = BY_HAND.replace('"trap"', '"trip"').replace('"bench/*.py"', "3")
    text = text.replace("keywords", "keyword").replace('passes = "x"', "passes = 1")
    text = text.replace('say = "Close it."', "")
    assert [(each.file, each.line, each.field) for each in problems(text)] == [
        (".dd/memories/m.toml", 3, "kind"),
        (".dd/memories/m.toml", 15, "triggers[0].paths[1]"),
        (".dd/memories/m.toml", 21, "triggers[1].keyword"),
        (".dd/memories/m.toml", 23, "check.say"),
        (".dd/memories/m.toml", 27, "check.examples.passes[0]"),
    ]


def test_json_problems_carry_their_lines():
    text = SCHEMA_8.decode().replace('"search"', '"serch"').replace('"say"', '"sey"')
    lines = text.split("\n")
    first, second = problems(text, "m.json")
    assert "serch" in lines[first.line - 1]
    assert "sey" in lines[second.line - 1]


@pytest.mark.parametrize(
    ("content", "name", "line", "words"),
    [
        ("a = 1\n<<<<<<< HEAD\nb = 1\n=======\nb = 2\n>>>>>>> x\n", "m.toml", 2, "merge-conflict"),
        ("a = '''\n<<<<<<< HEAD\n=======\n>>>>>>> x\n'''", "m.toml", 2, "merge-conflict"),
        ('\npaths = ["src\\*.py"]', "m.toml", 2, "single quotes"),
        ("kind = trap", "m.toml", 1, "in quotes"),
        ("kind = “trap”", "m.toml", 1, "curly"),
        ("\n\ntitle = 'é'".encode("cp1252"), "m.toml", 3, "save the file as UTF-8"),
        (b"", "m.toml", 1, "empty"),
        ('{"a": 1,\n"a": 2}', "m.json", 2, "twice"),
        ('{"a": 1,\n"b" 2}', "m.json", 2, "not valid JSON"),
        ("[]", "m.json", 1, "table of keys"),
        pytest.param("a = " + "[" * 30_000, "m.toml", 1, "nested", id="deep"),
    ],
)
def test_a_file_that_does_not_parse_names_the_cause(content, name, line, words):
    [problem] = problems(content, name)
    assert problem.line == line
    assert words in problem.message


def test_the_size_limit_is_exact():
    full = BY_HAND.encode().ljust(limits.MEMORY_FILE_BYTES, b"#")
    assert parse_memory(full, "m.toml").id == "m"
    assert "64 KB" in problems(full + b"#")[0].message


def test_too_many_memories_are_refused(project, monkeypatch):
    monkeypatch.setattr(limits, "MEMORIES", 1)
    project.remember("a/b")
    assert memory_files(project.root) == ["a-b.toml"]
    project.remember("a/c")
    with pytest.raises(DDError, match="limit"):
        memory_files(project.root)


def test_escapes_in_a_key_stay_text():
    [problem] = problems(json.dumps(memory_data() | {"\x1b[2J": 1}), "m.json")
    assert "\\x1b[2J" in str(problem)


@pytest.mark.skipif(os.name == "nt", reason="needs links and named pipes")
def test_odd_files_are_named_and_stop_no_other(project, store):
    good = project.remember("a/b")
    good.with_name("link.toml").symlink_to(good)
    good.with_name("folder.toml").mkdir()
    os.mkfifo(good.with_name("pipe.toml"))
    for name in ("manifest.json", ".gitkeep", "a-b.toml~", "notepad.toml.txt"):
        good.with_name(name).write_text("{}")
    snapshot = store.load()
    assert [entry.name for entry in snapshot.live] == ["a-b.toml"]
    assert [(each.file.split("/")[-1], each.severity) for each in snapshot.problems] == [
        ("folder.toml", "error"),
        ("link.toml", "error"),
        ("pipe.toml", "error"),
        ("notepad.toml.txt", "warning"),
    ]


def test_a_linked_folder_is_refused(project, store, tmp_path):
    (project.root / ".dd/memories").rmdir()
    (project.root / ".dd/memories").symlink_to(tmp_path, target_is_directory=True)
    with pytest.raises(DDError, match="symbolic link"):
        store.load()


def test_slips_that_still_load_are_reported(project, store):
    project.remember("a/b", id="x", evidence=[{"type": "file", "path": "a", "line": 3}])
    project.remember("a/c", id="x")
    snapshot = store.load()
    assert len(snapshot.live) == 2
    assert [(each.field, each.severity) for each in snapshot.problems] == [
        ("evidence[0].line", "warning"),
        ("id", "error"),
    ]


def test_only_changed_files_are_read_again(project, store):
    project.remember("a/b")
    project.remember("a/c")
    first = store.load()
    assert store.load() is first
    project.remember("a/c", title="Changed")
    second = store.load()
    assert second.find("a/b").memory is first.find("a/b").memory
    assert second.find("a/c").memory.title == "Changed"


def test_statuses_in_effect(project):
    project.remember("a/b", name="old", title="old")
    project.remember("a/b", name="new", title="new", replaces="old")
    project.remember("c/d", name="ours", title="ours")
    project.remember("c/d", name="theirs", title="theirs")
    expected = {"old": "superseded", "new": "active", "ours": "contested", "theirs": "contested"}
    assert statuses(project) == expected


def test_finding_a_memory(project, store, revision):
    project.remember("c/d", id="newer")
    snapshot = store.load()
    assert snapshot.find("a/b").name == "old.toml"
    assert snapshot.find("a/b", ["candidate"]).name == "new.toml"
    assert snapshot.find("new").name == "new.toml"
    assert snapshot.find("newe").name == "c-d.toml"
    for name, words in [("ne", "names 2 memories"), ("c/dd", "did you mean `c/d`"), ("", "no mem")]:
        with pytest.raises(DDError, match=words):
            snapshot.find(name)
