"""An agent's improvements on adopted memories, as `/dd-adopt` has it write them."""

import json
import re

import pytest

from deltadictum_capture.adopt_skill import BODY
from deltadictum_core.store import review
from deltadictum_core.store.store import Store
from tests.capture.test_inbox import answered
from tests.core.adopting.support import CLOSE, arriving, edit, run_adopt, shop
from tests.core.importing.support import memories

TESTING = "rules/claude/testing"
SHARPER = {"improves": TESTING, "triggers": [{"on": ["edit"], "symbols": ["open_store"]}]}
OPENING = edit("shop/money.py", "open_store()")


def on_topic(project, *statuses):
    return [each for each in memories(project, *statuses) if each.topic == TESTING]


def test_a_candidate_is_changed_in_place_and_the_answer_says_how_often_it_would_arrive(project):
    shop(project).write("shop/money.py", "open_store()\n")
    project.commit()
    project.write("shop/ledger.py", "open_store()\n")
    project.commit()
    run_adopt(project)
    said = answered(project, SHARPER | {"not_derivable": "Only Windows hangs."})
    assert re.search(
        r"arrived in 2 of 3 recent commits, at \d+ tokens each time.* triggers: 1", said
    )
    [candidate] = on_topic(project, "candidate")
    assert (CLOSE in candidate.body, candidate.not_derivable) == (True, "Only Windows hangs.")
    assert not memories(project)
    run_adopt(project, accept=True, slim=True)
    assert CLOSE in arriving(project, OPENING)
    assert CLOSE not in project.read("CLAUDE.md")


@pytest.mark.parametrize("slim", [False, True])
def test_a_live_memory_gets_one_revision_that_waits_and_then_outlives_adopt(project, slim):
    run_adopt(shop(project), accept=True, slim=slim)
    answered(project, SHARPER | {"hold": True})
    answered(project, SHARPER)
    run_adopt(project, accept=True, slim=slim)
    assert len(on_topic(project, "candidate")) == 1
    assert not arriving(project, OPENING)
    review.accept(Store(project.root), TESTING)
    run_adopt(project, accept=True, slim=True)
    assert CLOSE in arriving(project, OPENING)
    assert not arriving(project, edit("tests/test_money.py"))
    assert CLOSE not in project.read("CLAUDE.md")


def test_a_piece_that_stayed_is_cut_once_a_person_accepts_its_trigger(project):
    run_adopt(shop(project))
    keys = {"topic": "style/short", "title": "Short", "not_derivable": "Reviewers insist."}
    answered(project, {"adopts": "CLAUDE.md:7", "triggers": SHARPER["triggers"], **keys})
    run_adopt(project, slim=True)
    assert "Keep functions short" in project.read("CLAUDE.md")
    run_adopt(project, accept=True, slim=True)
    assert "Keep functions short" not in project.read("CLAUDE.md")
    assert "Keep functions short" in arriving(project, OPENING)
    assert "stale" not in project.dd("lint").stdout


def test_part_of_a_description_is_cut_and_the_rest_stays(project):
    till = "The till prints on paper that fades." * 3
    run_adopt(shop(project, f"## Shop\n\nWe sell tea.\n\n{till}\n\nWe close at six.\n"))
    keys = {"topic": "shop/till", "title": "Till", "not_derivable": "It is hardware."}
    answered(project, {"adopts": "CLAUDE.md:5", "triggers": SHARPER["triggers"], **keys})
    run_adopt(project, accept=True, slim=True)
    assert project.read("CLAUDE.md").endswith("We sell tea.\n\nWe close at six.\n")
    assert arriving(project, OPENING) == till


def test_a_faulty_improvement_is_told_what_to_mend(project):
    run_adopt(shop(project))
    for proposal, fault in [
        ({"improves": "no/such"}, "no live memory or candidate has the topic no/such"),
        (SHARPER | {"status": "active"}, "leave out status"),
        (SHARPER | {"triggers": [{"on": ["edit"], "paths": ["gone/**"]}]}, "cannot fire"),
        (SHARPER | {"kind": "hunch"}, "kind"),
        ({"adopts": "../CLAUDE.md:1"}, "must be a guide and its lines"),
        ({"adopts": "CLAUDE.md:90-99"}, "has no lines 90-99"),
    ]:
        assert fault in answered(project, proposal)
    assert not memories(project)


def test_the_skills_examples_are_stored(project):
    shop(project, "## Clocks\nNever use `datetime.now()`.\n## Notes\n" + "\nLog no content.\n" * 30)
    project.write("src/clock.py")
    run_adopt(project)
    examples = re.findall(r"```json\n(.*?)```", BODY, re.DOTALL)
    assert len(examples) == 2
    for example in examples:
        assert "stored as a candidate" in answered(project, json.loads(example))
