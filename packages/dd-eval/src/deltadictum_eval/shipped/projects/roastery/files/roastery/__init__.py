"""The back office of a wholesale coffee roaster."""
