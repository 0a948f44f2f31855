"""Marks for tests that cannot run everywhere."""

import sys

import pytest

needs_ast_grep = pytest.mark.skipif(
    sys.version_info >= (3, 15), reason="ast-grep-py has no wheel for this Python"
)
