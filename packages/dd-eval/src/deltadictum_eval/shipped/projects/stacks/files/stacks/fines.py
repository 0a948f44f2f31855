"""What a late return costs, in cents."""

DAILY, CEILING = 20, 600


def fine(due, returned):
    return min((returned - due).days * DAILY, CEILING)
