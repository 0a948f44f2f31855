"""Sizes above which DD refuses rather than slows down. On the fast path."""

MEMORY_FILE_BYTES = 64 * 1024
MEMORIES = 50_000
PAYLOAD_BYTES = 32 * 1024 * 1024
JUDGED_FILE_BYTES = 4 * 1024 * 1024
FOOTPRINT_BYTES = 4 * 1024 * 1024
