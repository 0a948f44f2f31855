"""Addresses within the UI."""

import re
from urllib.parse import parse_qsl, quote, urlencode

from starlette.requests import Request

from deltadictum_core.api.store import Entry, Snapshot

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


def name_in_address(snapshot: Snapshot, entry: Entry) -> str:
    """The id where it will do, since a file's name changes when JSON becomes TOML."""
    id = entry.memory.id
    plain = _PLAIN_ID.fullmatch(id) and len(snapshot.with_id(id)) == 1
    return escaped(id if plain else entry.name)


def escaped(name: str) -> str:
    return quote(name, safe="", errors="surrogateescape")
