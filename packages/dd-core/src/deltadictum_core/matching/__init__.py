"""Which triggers an event fires."""
