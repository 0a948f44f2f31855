"""What shows beside a project's code, and what can be done there."""
