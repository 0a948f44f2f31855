"""What a memory is, and how untrusted data becomes one."""
