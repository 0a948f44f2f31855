from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deltadictum_capture.prompts.corrections import is_correction, preview

CASES = Path(__file__).parent / "cases"


def labelled(name):
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    return [(line[2:].replace("\\n", "\n"), line[0] == "+") for line in lines if line[0] != "#"]


@pytest.mark.parametrize(("prompt", "corrects"), labelled("prompts.txt"))
def test_a_prompt_is_read_as_labelled(prompt, corrects):
    assert is_correction(prompt) == corrects


@pytest.mark.parametrize("name", ["prompts_hard.txt", "prompts_unseen.txt"])
def test_precision_and_recall_hold_on_harder_prompts(name):
    prompts = labelled(name)
    found = [corrects for prompt, corrects in prompts if is_correction(prompt)]
    assert sum(found) / len(found) >= 0.95
    assert sum(found) / sum(corrects for _, corrects in prompts) >= 0.8


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("No, use pnpm. My sister visits on Friday.", "No, use pnpm."),
        ("Hello again. That's wrong. Use the helper. Bye!", "That's wrong. Use the helper."),
        ("You broke it:\n```\nprivate log\n```", "You broke it:"),
        ("No, use DB_PASSWORD=hunter2 for that.", "No, use DB_PASSWORD=[redacted] for that."),
        ("Add a login page.", ""),
    ],
)
def test_a_preview_holds_only_the_correction(prompt, expected):
    assert preview(prompt) == expected


def test_a_preview_is_redacted_before_it_is_cut():
    text = preview(f"No, use {'x' * 175} ghp_{'q7Zk2Lm9X' * 4} for {'y' * 50}")
    assert 190 < len(text) <= 200
    assert "q7Z" not in text


@given(st.text() | st.text("no, use'`\"<>/.?\n-*¿"))
def test_any_text_can_be_read(prompt):
    assert len(preview(prompt)) <= 200
    assert not is_correction(f"/review {prompt}")
