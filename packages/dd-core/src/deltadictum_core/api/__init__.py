"""What DD's other packages may import from core: the names in these modules' `__all__`.

The names are grouped by what they cost to import, so that a hook loads only the groups it uses.
"""
