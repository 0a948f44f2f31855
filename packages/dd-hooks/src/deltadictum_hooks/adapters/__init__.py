"""One module for each harness, named for its host."""
