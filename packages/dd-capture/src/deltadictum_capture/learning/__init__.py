"""Finding the lessons in past sessions, git history and Claude Code's own notes."""
