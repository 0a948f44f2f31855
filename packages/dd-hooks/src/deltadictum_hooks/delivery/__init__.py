"""What an agent is told, when, and in which words."""
