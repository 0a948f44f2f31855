"""Help with writing the files in `.dd/memories`."""
