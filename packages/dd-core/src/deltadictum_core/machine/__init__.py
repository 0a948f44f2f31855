"""The operating system and git, as DD needs them."""
