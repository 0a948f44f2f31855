"""Fresh clones of a project, and the verdict on the work done in one."""
