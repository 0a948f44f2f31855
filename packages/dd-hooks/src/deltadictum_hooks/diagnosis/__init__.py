"""What hooks leave behind for `doctor`, and what it makes of that."""
