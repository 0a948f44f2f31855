"""Addresses within the UI."""

import re
from pathlib import PurePosixPath
from urllib.parse import parse_qsl, quote, urlencode

from starlette.requests import Request

from deltadictum_core.api.model import shown
from deltadictum_core.api.sources import PROJECT
from deltadictum_core.api.store import Entry, Snapshot
from deltadictum_core.api.system import DDError

_LOCAL = re.compile(r"/(?![/\\])[!-~]*")
_PLAIN_ID = re.compile(r"[\w-]+")


def local(address: str) -> str:
    """`address` if it stays on this server, or else the dashboard's."""
    return address if _LOCAL.fullmatch(address) else "/"


def local_address(request: Request) -> str:
    query = request.scope["query_string"].decode("latin-1")
    return local(_address(quote(request.scope["path"]), query))


def with_query(address: str, **changes: object) -> str:
    """`address` with these parameters set, or removed where the value is None."""
    path, _, query = address.partition("?")
    merged = dict(parse_qsl(query)) | changes
    query = urlencode({key: value for key, value in merged.items() if value is not None})
    return _address(path, query)


def _address(path: str, query: str) -> str:
    return f"{path}?{query}" if query else path


def file_key(entry: Entry) -> str:
    """A memory's file, among those of every source."""
    return entry.name if entry.source == PROJECT else f"{entry.source.label}:{entry.name}"


def name_in_address(snapshot: Snapshot, entry: Entry) -> str:
    """The id where it will do, since a file's name changes when JSON becomes TOML."""
    id = entry.memory.id
    plain = entry.source == PROJECT and _PLAIN_ID.fullmatch(id) and len(snapshot.with_id(id)) == 1
    return escaped(id if plain else file_key(entry))


def exactly(snapshot: Snapshot, name: str) -> Entry:
    """The memory with this file, or the project's with this id or topic; else DDError.

    Commands also take the start of an id. Here that would lead to another memory once the one
    that a page showed is gone.
    """
    for entry in snapshot.entries:
        if name.endswith(entry.name) and file_key(entry) == name:
            return entry
    own = [
        e for e in snapshot.entries if name in (e.memory.id, e.memory.topic) and e.source == PROJECT
    ]
    if own:
        return Snapshot(tuple(own)).find(name)
    for problem in snapshot.problems:
        file = PurePosixPath(problem.file)
        if problem.severity == "error" and name.rpartition(":")[2] in (file.name, file.stem):
            raise DDError(f"{shown(name)} cannot be read: {problem}")
    raise DDError(f"no memory is named {shown(name)}")


def escaped(name: str) -> str:
    return quote(name, safe="", errors="surrogateescape")
