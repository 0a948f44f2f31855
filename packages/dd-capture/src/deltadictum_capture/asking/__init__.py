"""Finding what a turn may have taught, and asking the agent about it."""
