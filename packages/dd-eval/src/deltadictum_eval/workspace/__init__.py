"""Fresh clones of a project, and the verdict on what was done in one."""
