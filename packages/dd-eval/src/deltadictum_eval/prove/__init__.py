"""Evidence that a task can tell a right solution from a wrong one."""
