"""The failures that DD expects, as opposed to its bugs."""


class DDError(Exception):
    """Something a person can put right. The message is one line: the cause, then the fix."""
