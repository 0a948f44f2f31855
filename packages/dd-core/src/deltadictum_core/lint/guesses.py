"""What a glob that covers no file was meant to be."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property

from deltadictum_core.lint.coverage import Coverage

# Spelling is compared name by name, which is too slow for a store whose every path is wrong.
_MOST_SPELLING_GUESSES = 200


class Guesser:
    def __init__(self, coverage: Coverage, root: str = "") -> None:
        self._coverage = coverage
        self._root = root
        self._guesses_left = _MOST_SPELLING_GUESSES

    def meant(self, glob: str) -> str | None:
        """The first likely correction of `glob` that covers a file."""
        guesses = (guess for guess in self._guesses(glob) if guess != glob)
        return next((guess for guess in guesses if self._coverage.covered([guess])), None)

    def _guesses(self, glob: str) -> Iterator[str]:
        if self._root and glob.startswith(f"{self._root}/"):
            yield glob.removeprefix(f"{self._root}/")
        glob = glob.lstrip("/")
        folder, slash, name = glob.rpartition("/")
        yield f"{glob.rstrip('/')}/"
        yield glob.replace("**.", "**/*.")
        yield f"{folder}{slash}**/{name}"
        yield f"**/{glob}"
        yield f"**/{glob.rstrip('/')}/"
        yield re.sub(r"^(\.\w+)$", r"**/*\1", glob)
        yield re.sub(r"\[(\w+)\]", lambda found: "{" + ",".join(found[1]) + "}", glob)
        yield re.sub(r"[@+]?\(([^()]*\|[^()]*)\)", lambda f: f"{{{f[1].replace('|', ',')}}}", glob)
        if "," in glob and "{" not in glob:
            yield "{" + glob.replace(", ", ",") + "}"
        if self._guesses_left:
            self._guesses_left -= 1
            yield (respelled := self._respelled(glob))
            yield f"{respelled.rstrip('/')}/"
        if name and not re.search(r"[*?{]", name):
            moved = self._coverage.covered([f"**/{name}"])
            yield from moved if len(moved) == 1 else ()

    def _respelled(self, glob: str) -> str:
        """`glob` with each literal name before its first wildcard made one that is there."""
        names = glob.split("/")
        for at, name in enumerate(names):
            if not name or re.search(r"[*?{]", name):
                break
            present = self._children.get("/".join(names[:at]), {})
            if name not in present.values():
                close = get_close_matches(name.lower(), present, 1, 0.65 if len(name) < 5 else 0.8)
                names[at] = present[close[0]] if close else name
        return "/".join(names)

    @cached_property
    def _children(self) -> dict[str, dict[str, str]]:
        """Each folder's entries, by their names in lower case."""
        children: dict[str, dict[str, str]] = defaultdict(dict)
        for path in self._coverage.files:
            while path:
                path, _, name = path.rpartition("/")
                children[path][name.lower()] = name
        return children
