"""What DD costs in time and memory, beside its targets."""
