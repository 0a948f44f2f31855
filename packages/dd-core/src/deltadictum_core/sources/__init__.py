"""Where memories come from: packages, the project, packs and a person."""
