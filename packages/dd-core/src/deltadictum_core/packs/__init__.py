"""Packs: committed copies of other repositories' memories."""
