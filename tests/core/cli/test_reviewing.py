"""The commands that read the store or change a memory's standing."""

from deltadictum_core.store.review import file_request
from deltadictum_core.store.store import Store


def statuses(project):
    return {entry.memory.id: entry.status for entry in Store(project.root).load().entries}


def test_list_and_status_count_the_live_and_name_the_skipped(project):
    project.remember("a/live")
    project.remember("b/waiting", status="candidate", kind="fact")
    project.write(".dd/memories/bad.toml", "<<<<<<< ours\n")
    done = project.dd("list")
    assert done.stdout == "TOPIC   KIND  TITLE\na/live  trap  Title of a/live\n"
    assert ".dd/memories/bad.toml" in done.stderr
    assert [m["status"] for m in project.dd_json("list", "--all")] == ["active", "candidate"]
    assert [m["topic"] for m in project.dd_json("list", "b/", "--all")] == ["b/waiting"]
    status = project.dd_json("status")
    assert (status["live"], status["review"]["candidates"]) == (1, 1)
    assert status["skipped"] == [".dd/memories/bad.toml"]
    assert "1 bad file" in project.dd("status").stdout


def test_a_memory_s_life(project):
    project.remember("a/b", name="old")
    project.remember("a/b", name="new", status="candidate", replaces="old")
    assert "would supersede old.toml" in project.dd("review").stdout
    for args, status in [
        (["reject", "a/b", "--why", "Not yet"], "archived"),
        (["restore", "ne"], "candidate"),
        (["accept", "a/b"], "active"),
        (["dispute", "a/b", "--why", "Doubted"], "contested"),
        (["archive", "a/b"], "archived"),
    ]:
        assert f"a/b ({status})" in project.dd(*args).stdout
        assert statuses(project)["new"] == status
    assert statuses(project)["old"] == "superseded"


def test_one_bad_name_changes_nothing(project):
    project.remember("a/b")
    project.dd("archive", "a/b", "no/such", code=1)
    assert statuses(project) == {"a-b": "active"}


def test_review_empties_the_queue(project):
    project.remember("a/by-dd", origin="model_initiated")
    project.remember("a/asked")
    file_request(Store(project.root), "a/asked", "archive", "The code is gone.")
    assert project.dd_json("review")["requests"][0]["reasons"] == ["archive: The code is gone."]
    assert "a-by-dd.toml" in project.dd("lint", "--require-reviewed", code=1).stdout
    project.dd("review", "a/by-dd")
    project.dd("review", "--grant", "a/asked")
    assert "Nothing waits" in project.dd("review").stdout
    assert statuses(project)["a-asked"] == "archived"
    project.dd("lint", "--require-reviewed")


def test_of_two_requests_a_person_chooses_which_to_grant(project):
    project.remember("a/b")
    for kind in ("revise", "archive"):
        file_request(Store(project.root), "a/b", kind, "Outdated.")
    assert "--request KIND" in project.dd("review", "--grant", "a/b", code=1).stderr
    assert statuses(project) == {"a-b": "active"}
    project.dd("review", "--grant", "--request", "revise", "a/b")
    assert statuses(project) == {"a-b": "contested"}
    assert project.dd_json("review")["requests"][0]["reasons"] == ["archive: Outdated."]


def test_verify_asks_for_lines_that_it_cannot_find(project):
    cited = [{"type": "file", "path": name, "lines": [1, 1]} for name in ("a.py", "b.py")]
    project.remember("a/b", evidence=cited)
    for text, status in (("limit = 5\n", 0), ("import os\nlimit = 6\n", 1)):
        for item in cited:
            project.write(item["path"], text)
        done = project.dd("verify", "a/b", code=status)
    assert "a.py:1-1 is now; give its lines with `verify MEMORY --lines`" in done.stderr

    assert "FILE:FIRST-LAST" in project.dd("verify", "a/b", "--lines", "2", code=None).stderr
    assert "such as 10-24" in project.dd("verify", "a/b", "--lines", "top", code=2).stderr
    project.dd("verify", "a/b", "--lines", "b.py:2", code=1)
    assert "a.py:2-2, b.py:2-2" in project.dd("verify", "a/b", "--lines", "2-2").stdout


def test_verify_clears_stale_evidence_unless_it_is_gone(project):
    cited = project.write("tests/a.py", "now\n")
    project.remember("a/b", evidence=[{"type": "file", "path": "tests/a.py", "sha256": "0" * 64}])
    assert "tests/a.py [STALE]" in project.dd("show", "a/b").stdout
    project.dd("verify", "a/b")
    assert project.dd_json("lint") == []
    cited.unlink()
    assert "tests/a.py" in project.dd("verify", "--all", code=1).stderr


def test_mute_is_personal(project):
    project.remember("a/b")
    project.commit()
    assert project.dd_json("mute", "a/b") == ["a/b"]
    assert project.dd_json("compile")["live"] == 0
    assert project.git("status", "--porcelain") == ""
    assert "muted" in project.dd("explain", "--read", "tests/a.py", "a/b").stdout
    assert project.dd_json("mute", "--undo", "a/b") == []


def test_an_unchanged_store_is_not_recompiled(project):
    project.remember()
    assert "Compiled 1 live memory" in project.dd("compile").stdout
    assert "up to date" in project.dd("compile").stdout


def test_doctor_gives_a_fix_for_each_finding(project):
    project.remember("a/b", name="one")
    project.remember("a/b", name="two")
    project.write(".dd/memories/bad.toml", "topic =")
    project.write(".dd/config.json", '{"delivery_limit": 1}')
    project.write(".dd/local/junk")
    project.commit()
    found = [each for each in project.dd_json("doctor", code=1) if each["level"] != "ok"]
    assert all(each["fix"] for each in found)
    for cause in ("bad.toml:1", "live on a/b", "delivery_limit", ".dd/local/ is in git"):
        assert any(cause in each["message"] for each in found), cause


def test_a_revisit_without_a_hash_counts_from_the_memorys_commit(project):
    project.write("lock.txt", "1")
    project.remember("a/b", revisit_when=[{"kind": "file_changed", "path": "lock.txt"}])
    project.commit()
    assert project.dd_json("review")["stale"] == []
    project.write("lock.txt", "2")
    project.commit()
    assert [item["reasons"] for item in project.dd_json("review")["stale"]] == [
        ["lock.txt changed"]
    ]
    project.dd("review", "a/b")
    assert project.dd_json("review")["stale"] == []
