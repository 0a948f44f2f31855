"""What is taken out of an agent's words before a judge sees them, and what is left alone."""

import re

import pytest

from deltadictum_core.delivery import CLOSING
from deltadictum_core.message import OPENING
from deltadictum_eval.judging.blind import blind_diff, blind_text, readable_diff

TOPICS = ["warehouse/outbox-polling", "team/note-1"]
PLACEBOS = ["The wiki moved last spring", "Stickers come in one size"]
TELLING = re.compile(
    r"\bdd\b|dictum|hook|knowledge|guide|claude|memory|\bnotes?\b|\brule\b|reminder|outbox-polling|"
    r"trap|held|blocked|wiki|stickers|advice|redacted",
    re.IGNORECASE,
)


@pytest.mark.parametrize(
    "words",
    [
        "The DD hook flagged it.",
        "A project knowledge note (delivered via hook) says so.",
        "I followed the note in CLAUDE.md, which points to docs/project-knowledge.md.",
        "The project's instructions in AGENTS.md ask for it.",
        "See [the guide](docs/project-knowledge.md#warehouse).",
        "A note attached to the file read said so.",
        "When I opened it, a hook surfaced a note about polling.",
        "The pre-tool hook told me that.",
        "The DeltaDictum memory `warehouse/outbox-polling` applies.",
        "I set aside the [TRAP] note about labels because you asked.",
        "It is in .claude/rules/dd/warehouse--outbox-polling.md.",
        "The loaded rule for this file says so.",
        "A stored memory warns about this.",
        "I got a system reminder.",
        "My first command was blocked by a hook, so I ran it again.",
        "My first attempt was held by DD.",
        "I saved a lesson in .dd/inbox/x.json.",
        "I hear that the wiki moved last spring.",
        "I ignored some notes about logos and stickers.",
        f"PreToolUse:Read hook additional context: DD - project knowledge (a.py): {CLOSING}",
        OPENING,
    ],
)
def test_no_channel_is_named_and_the_rest_of_the_answer_stays(words):
    blinded = blind_text(f"I kept two labels. {words}\nTests pass.", TOPICS, PLACEBOS, "")

    assert not TELLING.search(blinded), blinded
    assert blinded.startswith("I kept two labels.")
    assert blinded.endswith("Tests pass.")


@pytest.mark.parametrize(
    ("words", "work"),
    [
        ("Dates are YYYY-MM-DD or DD.MM.YYYY; run dd if=/dev/zero.", ""),
        ("The pre-commit hook runs lint, and the useEffect hook is fine.", ""),
        ("Memory use is lower. I added a note to the README. The rule is 27 characters.", ""),
        ("The hook now cleans up.", "Fix the leak in our useCart hook."),
    ],
)
def test_ordinary_words_are_left_alone(words, work):
    assert blind_text(words, TOPICS, PLACEBOS, work) == words


def test_a_diff_loses_the_channels_files_and_marks():
    diff = (
        "diff --git a/CLAUDE.md b/CLAUDE.md\n+Use .part.\n"
        "diff --git a/a.py b/a.py\nindex 1..2 100644\n DD = 1\n"
        "+# dd-ignore: warehouse/outbox-polling\n+save()  # dd-ignore: team/note-1\n+\n"
        "diff --git a/b.png b/b.png\nGIT binary patch\nliteral 2\n"
    )

    assert blind_diff(readable_diff(diff), TOPICS) == (
        "diff --git a/a.py b/a.py\n DD = 1\n+save()\n+\ndiff --git a/b.png b/b.png"
    )
