"""A command line without the parts that are only text."""

from deltadictum_core.shell.prose import blank_prose

__all__ = ["blank_prose"]
