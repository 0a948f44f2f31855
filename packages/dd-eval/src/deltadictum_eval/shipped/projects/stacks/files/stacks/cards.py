"""Readers' cards."""


def normalise(card):
    return card.strip().upper()


def is_child(card):
    return normalise(card).startswith("J")
