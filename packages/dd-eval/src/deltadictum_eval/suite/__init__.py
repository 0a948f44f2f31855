"""A suite: projects, their memories, and tasks whose outcome a hidden check decides."""
