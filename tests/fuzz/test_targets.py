import random

import pytest

from tests.fuzz import targets

ROUNDS = 600


def mutated(target, chance):
    text = chance.choice(target.SEEDS)
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(text))
        other = chance.choice(target.SEEDS)
        borrowed = other[chance.randint(0, len(other)) :][:12]
        piece = chance.choice([chance.choice(target.WORDS), borrowed, chr(chance.randrange(256))])
        text = text[:at] + piece + text[at + chance.choice([0, 0, 1, 5]) :]
    return text


@pytest.mark.parametrize("name", targets.NAMES)
def test_the_properties_hold_for_seeds_findings_and_mutations(name):
    target, chance = targets.load(name), random.Random(name)
    for text in [
        *target.SEEDS,
        *target.FINDINGS,
        *(mutated(target, chance) for _ in range(ROUNDS)),
    ]:
        try:
            targets.run(target, text.encode())
        except Exception as error:
            error.add_note(f"input: {text!r}")
            raise
