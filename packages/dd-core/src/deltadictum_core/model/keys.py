"""What a class says of its own file: each key's name, type, reader and description.

A field is declared once, as `paths: Annotated[Globs, Key("Globs from the root.")] = ()`. The
converter, the JSON Schema, the editor's help, the UI's form, `show` and the export follow from it.
"""

from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from attrs import NOTHING, Factory, evolve, fields, frozen


@frozen(eq=False)
class Read:
    """How a type's values are read: `read` returns the clean value or raises ValueError.

    On a tuple of any length, `read` only splits the value into items. `schema` is as much of the
    same rule as JSON Schema can say.
    """

    read: Callable[[Any], Any]
    schema: Mapping[str, Any] = Factory(dict)


@frozen(eq=False)
class Key:
    """One key of a file. `keys_of` fills in all that the declaration leaves out."""

    help: str = ""
    # What the UI's form calls it, and a few words beside that. Without a label it has no control.
    label: str = ""
    hint: str = ""
    # The words that lead to its entries in a sentence, as in "edit *of* src/**".
    phrase: str = ""
    # The first format of file that has it.
    since: int = 0
    name: str = ""
    attribute: str = ""
    type: Any = None
    required: bool = False

    @property
    def is_list(self) -> bool:
        return is_list(unwrap(self.type)[0])

    @property
    def is_flag(self) -> bool:
        return unwrap(self.type)[0] is bool

    @property
    def choices(self) -> tuple[str, ...]:
        bare = unwrap(self.item)[0]
        return get_args(bare) if get_origin(bare) is Literal else ()

    @property
    def item(self) -> Any:
        """The type of the value, or of each entry if the value is a list."""
        bare = unwrap(self.type)[0]
        return get_args(bare)[0] if is_list(bare) else self.type


# Marks a field that DD works out, which a file may not give.
NOT_IN_FILE = Key()


class Lenient:
    """The base of a table that refuses nothing: a value of the wrong type goes to its `extra`."""

    __slots__ = ()


_KEYS: dict[type, dict[str, Key]] = {}


def keys_of(cls: type) -> dict[str, Key]:
    """The keys that a file may use for `cls`, by name. A trailing underscore dodges a keyword."""
    if cls not in _KEYS:
        _KEYS[cls] = _declared_keys(cls)
    return _KEYS[cls]


def _declared_keys(cls: type) -> dict[str, Key]:
    keys = {}
    for field in fields(cls):
        marks = getattr(field.type, "__metadata__", ())
        key = next((mark for mark in marks if isinstance(mark, Key)), Key())
        if key is not NOT_IN_FILE:
            name = key.name or field.name.rstrip("_")
            required = field.default is NOTHING
            keys[name] = evolve(
                key, name=name, attribute=field.name, type=field.type, required=required
            )
    return keys


def filled(table: object) -> dict[Key, Any]:
    """The keys of `table` that hold something, with their values."""
    values = {key: getattr(table, key.attribute) for key in keys_of(type(table)).values()}
    return {key: value for key, value in values.items() if value}


def unwrap(kind: Any) -> tuple[Any, Read | None]:
    """The type without its annotations and without `| None`, and its reader if it has one."""
    if get_origin(kind) is Annotated:
        bare, inner = unwrap(kind.__origin__)
        return bare, next((mark for mark in kind.__metadata__ if isinstance(mark, Read)), inner)
    if get_origin(kind) in (Union, UnionType):
        others = [each for each in get_args(kind) if each is not NoneType]
        return unwrap(others[0]) if len(others) == 1 else (kind, None)
    return kind, None


def is_list(kind: Any) -> bool:
    return get_origin(kind) is tuple and get_args(kind)[-1] is ...
