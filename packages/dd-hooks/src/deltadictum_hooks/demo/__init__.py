"""A short agent turn, played through the real hook in a throwaway project."""
