"""What the counters and the work tree say about each memory, as plain data."""
