"""The demo, which drives the installed hook in a throwaway project."""

import pytest

from deltadictum_core.errors import DDError
from deltadictum_hooks.demo.cli import play
from deltadictum_hooks.demo.scenes import Scene, use


def test_the_demo_prints_what_the_agent_receives_and_leaves_nothing(project, tmp_path):
    (tmp_path / "temporary files").mkdir()
    before = set(tmp_path.rglob("*"))

    shown = project.dd("demo", env={"TMPDIR": str(tmp_path / "temporary files"), "DD_OFF": "1"})

    assert "DD - project knowledge (src/billing/invoice.py)" in shown.stdout
    assert shown.stdout.count("[TRAP] Round tax per line") == 1
    assert "[ABANDONED] Retrying send_receipt" in shown.stdout
    assert "Restart the worker after a migration" in shown.stdout
    assert shown.stdout.count("this call was held") == 1
    assert "DD - check (Keep money in whole cents)" in shown.stdout
    assert "is there a lesson to keep" in shown.stdout
    assert "holds beyond today's task" in shown.stdout
    assert shown.stdout.count("stored as active") == 2
    assert "[UNREVIEWED] [TRAP] The bank takes only cp1252" in shown.stdout
    before_adopting, _, after = shown.stdout.partition("adopt --accept --slim")
    guide, _, session = after.partition("> Read src/ledger.py")
    assert ["utcnow" in text for text in (before_adopting, guide, session)] == [True, False, True]
    assert set(tmp_path.rglob("*")) == before


def test_nothing_reaches_the_agent_at_the_demos_session_start(project):
    first = project.dd_json("demo")[0]

    assert first["for_agent"] == ""
    assert first["for_person"].startswith("DD")


def test_a_scene_that_does_not_happen_fails_the_demo():
    step = use("Read", "a.py", "agent")

    with pytest.raises(DDError, match="spoke to nobody, not agent"):
        list(play([Scene("No memory", {".dd/config.json": "{}"}, [step])]))
