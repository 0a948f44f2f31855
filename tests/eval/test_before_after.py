"""A repository's own guide, as it is and as `adopt` leaves it: in a trial, and by replay."""

import json

import pytest

from tests.support.project import Project
from tests.support.trials import KNOWLEDGE, posix_only

pytestmark = posix_only

STANDING = "Answer in short sentences."
SHELF = "Labels in `shelf/labels.py` are printed by a machine that jams on a long word. " * 12
GUIDE = f"""# Shop

{STANDING}

## Prices

Amounts in `till/price.py` are sent to the till. {KNOWLEDGE}.

## Shelves

{SHELF}
"""


@pytest.fixture
def shop(lab, tmp_path):
    source = Project(tmp_path / "shop", tmp_path / "home", opted_in=False)
    for name in ("price.txt", "till/price.py", "shelf/labels.py"):
        source.write(name, "1\n")
    source.write("CLAUDE.md", GUIDE)
    source.commit()
    (lab.project.root / "suite/projects/shop/memories/till.toml").unlink()
    commit = source.git("rev-parse", "HEAD")
    lab.shop(folder=None, repository=str(source.root), commit=commit, guide="CLAUDE.md")
    lab.task("price", key_memories=[])
    return source


def test_inline_is_the_guide_as_it_was_and_dd_is_what_adopt_leaves(lab, shop):
    lab.run(conditions="none,inline,dd")

    calls = {row["condition"]: call for row, call in zip(lab.records(), lab.calls(), strict=True)}
    assert "CLAUDE.md" not in calls["none"]["files"]
    assert KNOWLEDGE not in calls["none"]["history"]
    assert calls["inline"]["files"]["CLAUDE.md"] == GUIDE
    slimmed = calls["dd"]["files"]["CLAUDE.md"]
    assert STANDING in slimmed
    assert KNOWLEDGE not in slimmed
    resolved = {row["condition"]: row["outcome"]["resolved"] for row in lab.records()}
    assert resolved == {"none": False, "inline": True, "dd": True}
    # Adopting again gives the same tasks, or the trial could not be resumed.
    lab.run("--resume", conditions="none,inline,dd")


def test_a_guide_behind_a_link_is_hidden_and_a_copy_of_it_is_warned_of(lab, shop):
    shop.git("mv", "CLAUDE.md", "AGENTS.md")
    (shop.root / "CLAUDE.md").symlink_to("AGENTS.md")
    shop.write("docs/copy.md", SHELF)
    shop.commit()
    commit = shop.git("rev-parse", "HEAD")
    lab.shop(folder=None, repository=str(shop.root), commit=commit, guide="CLAUDE.md")

    lab.run(conditions="none,inline,docref")
    [proof] = lab.project.dd_json("eval", "prove", "suite", "--task", "price")

    calls = {row["condition"]: call for row, call in zip(lab.records(), lab.calls(), strict=True)}
    assert not {"CLAUDE.md", "AGENTS.md"} & set(calls["none"]["files"])
    assert calls["inline"]["files"]["CLAUDE.md"] == GUIDE
    for diff in lab.project.root.glob("dd-results/diffs/*"):
        assert diff.read_text("utf-8").count("diff --git") == 1
    assert [warning.split()[0] for warning in proof["warnings"]] == ["docs/copy.md"]


def test_a_guide_that_was_slimmed_stays_in_every_condition(lab, shop):
    before = shop.git("rev-parse", "HEAD")
    shop.dd("init")
    shop.dd("adopt", "--accept", "--slim")
    shop.commit()
    memories = str(shop.root / ".dd/memories")
    after = shop.git("rev-parse", "HEAD")
    lab.shop(folder=None, repository=str(shop.root), commit=after, memories_folder=memories)
    lab.task("price", control=True)
    lab.task("greet", control=True, commit=before)

    lab.run(tasks=["price", "greet"])

    files = {call["prompt"]: call["files"] for call in lab.calls()}
    assert STANDING in files["Do the task price."]["CLAUDE.md"]
    assert "CLAUDE.md" not in files["Do the task greet."]


def test_replay_compares_the_two_in_tokens_and_changes_nothing(lab, shop, tmp_path):
    sessions = tmp_path / "sessions.jsonl"
    sessions.write_text(json.dumps({"commands": ["cat till/price.py", "echo 2 > till/price.py"]}))

    by_flag = shop.dd_json("eval", "replay", sessions, "--guide", "CLAUDE.md")
    by_suite = shop.dd_json("eval", "replay", sessions, "--suite", lab.project.root / "suite")

    inline, dd = by_flag["context"]["inline"], by_flag["context"]["dd"]
    assert inline["at_start"] == inline["total"]
    assert inline["total"]["median"] == pytest.approx(len(GUIDE) / 4, abs=2)
    assert dd["total"]["median"] == dd["at_start"]["median"] + by_flag["tokens"]["median"]
    assert dd["at_start"]["median"] < dd["total"]["median"] < inline["total"]["median"]
    assert by_suite["context"] == by_flag["context"]
    assert shop.git("status", "--porcelain") == ""
    # Once the guide is really cut, the baseline is still what the team paid before.
    shop.dd("init")
    shop.dd("adopt", "--accept", "--slim")
    after = shop.dd_json("eval", "replay", sessions)["context"]
    assert after["inline"]["total"]["median"] == pytest.approx(len(GUIDE) / 4, abs=2)


def test_a_partial_clone_serves_for_the_commit_that_it_has(shop, tmp_path):
    shop.write("price.txt", "2\n")
    shop.commit()
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", "--filter=blob:none", shop.root.as_uri(), "partial")
    sessions = tmp_path / "sessions.jsonl"
    sessions.write_text(json.dumps({"commands": ["cat till/price.py"]}))

    result = shop.dd_json("eval", "replay", sessions, "--guide", "CLAUDE.md", cwd="partial")

    assert result["tokens"]["total"] > 0


def test_a_guide_that_is_not_there_is_named(lab, shop):
    commit = shop.git("rev-parse", "HEAD")
    lab.shop(folder=None, repository=str(shop.root), commit=commit, guide="AGENTS.md")

    assert "shop has no AGENTS.md" in lab.project.dd("eval", "prove", "suite", code=1).stderr
