"""Open files and the projects that they belong to."""
