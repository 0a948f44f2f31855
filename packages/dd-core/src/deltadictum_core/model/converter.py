"""The cattrs converter for every file that DD reads: memories, settings, suites and options.

The types of a class's fields decide how it is read, and every fault is reported with its field.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from attrs import fields_dict, has
from cattrs import BaseValidationError, Converter
from cattrs.cols import homogenous_tuple_structure_factory, mapping_structure_factory
from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from deltadictum_core.model import values
from deltadictum_core.model.keys import Lenient, is_list, keys_of, unwrap
from deltadictum_core.model.problems import closest, did_you_mean

T = TypeVar("T")
# Each fault is a field, such as `triggers[0].on`, and a message. An empty field is the whole value.
Faults = Iterator[tuple[str, str]]
Hook = Callable[[Any, Any], Any]

_MISSING = "is missing; add it"


class BadFields(ValueError):
    """Everything that is wrong within one value."""

    def __init__(self, faults: Iterable[tuple[str, str]]) -> None:
        self.faults = list(faults)
        super().__init__(self.faults)


class FileConverter(Converter):
    """Turns a file's data into attrs classes and back.

    `rules` holds, for a class, the faults among the keys of its table. `readers` replaces the
    reader of a type. A class with a field named `extra` keeps unknown keys there.
    """

    def __init__(
        self,
        rules: Mapping[type, Callable[[dict[str, Any]], Faults]] | None = None,
        readers: Mapping[Any, Callable[[Any], Any]] | None = None,
    ) -> None:
        super().__init__(unstruct_collection_overrides={tuple: list})
        self._rules = rules or {}
        self._readers = {str: values.text, bool: values.flag, int: values.count, **(readers or {})}
        self.register_structure_hook_factory(has, self._table)
        self.register_structure_hook_factory(is_list, self._list)
        self.register_structure_hook_factory(_is_a(dict), self._mapping)
        self.register_structure_hook_factory(_is_a(Annotated), self._annotated)
        self.register_structure_hook_func(
            _is_a(Literal), lambda value, kind: values.choice(value, get_args(kind))
        )
        for kind, read in self._readers.items():
            if get_origin(kind) is not Annotated:
                self.register_structure_hook(kind, _hook(read))
        self.register_unstructure_hook_factory(has, self._table_writer)

    def read(self, value: object, kind: type[T]) -> T:
        """`value` as a `kind`, or BadFields."""
        try:
            return self.structure(value, kind)
        except (BaseValidationError, ValueError) as error:
            raise BadFields(_faults(error)) from None

    def _annotated(self, kind: Any) -> Hook:
        bare, reader = unwrap(kind)
        if reader is None:
            structure: Hook = self.get_structure_hook(bare)
            return lambda value, _: structure(value, bare)
        if is_list(bare):
            return self._list(bare, split=reader.read)
        replaced = (read for other, read in self._readers.items() if unwrap(other)[1] is reader)
        return _hook(next(replaced, reader.read))

    def _list(self, kind: Any, *, split: Callable[[Any], Any] = values.listed) -> Hook:
        structure: Hook = homogenous_tuple_structure_factory(kind, self)
        return lambda value, _: structure(split(value), kind)

    def _mapping(self, kind: Any) -> Hook:
        structure: Hook = mapping_structure_factory(kind, self)
        return lambda value, _: structure(values.table(value), kind)

    def _table(self, cls: type) -> Hook:
        keys, rule = keys_of(cls), self._rules.get(cls)
        keeps_unknown = "extra" in fields_dict(cls)
        if issubclass(cls, Lenient):
            return self._lenient_table(cls)
        structure: Hook = make_dict_structure_fn(cls, self, **_renamed(cls))

        def read(value: object, _: object) -> Any:
            given = values.table(value)
            data = {name: item for name, item in given.items() if name in keys and item is not None}
            unknown = {name: item for name, item in given.items() if name not in keys}
            faults = list(rule(data | unknown)) if rule else []
            try:
                result = structure((data | {"extra": unknown}) if keeps_unknown else data, cls)
            except BaseValidationError as error:
                faults += _faults(error)
            if faults or (unknown and not keeps_unknown):
                raise BadFields(_with_unknown_keys(faults, unknown, cls, data))
            return result

        return read

    def _lenient_table(self, cls: type) -> Hook:
        keys = keys_of(cls)
        lists = {name for name, key in keys.items() if key.is_list}

        def read(value: object, _: object) -> Any:
            typed, extra = {}, values.free_table(value)
            for name in extra.keys() & keys:
                # An empty value, or one item in place of a list, would not be written back as is.
                if extra[name] and isinstance(extra[name], list) == (name in lists):
                    with suppress(BadFields):
                        typed[name] = self.read(extra[name], keys[name].type)
                        del extra[name]
            return cls(**typed, extra=extra)

        return read

    def _table_writer(self, cls: type) -> Callable[[Any], dict[str, Any]]:
        write: Any = make_dict_unstructure_fn(
            cls, self, _cattrs_omit_if_default=True, **_renamed(cls)
        )

        def with_extra(table: Any) -> dict[str, Any]:
            data: dict[str, Any] = write(table)
            extra: dict[str, Any] = values.free_form(data.pop("extra", {})) or {}
            return data | {name: item for name, item in extra.items() if name not in data}

        return with_extra


def good_keys(cls: type, given: Mapping[str, object]) -> tuple[dict[str, Any], dict[str, str]]:
    """For settings, where a bad value must not cost the good ones. Unknown keys are passed over.

    Returns the values that can be read, by attribute, and a message for each other key.
    """
    good, faults = {}, {}
    for name, value in given.items():
        if (key := keys_of(cls).get(name)) and value is not None:
            try:
                good[key.attribute] = _PLAIN.read(value, key.type)
            except BadFields as error:
                faults[name] = error.faults[0][1]
    return good, faults


def _is_a(origin: object) -> Callable[[Any], bool]:
    return lambda kind: get_origin(kind) is origin


def _hook(read: Callable[[Any], Any]) -> Hook:
    return lambda value, _: read(value)


def _renamed(cls: type) -> dict[str, Any]:
    return {key.attribute: override(rename=name) for name, key in keys_of(cls).items()}


def _faults(error: Exception, field: str = "") -> Faults:
    if isinstance(error, BaseValidationError):
        for inner, note in error.group_exceptions()[0]:  # type: ignore[attr-defined]
            # A note is a string, whose own `index` is a method.
            step = getattr(note, "name", None) or note.index
            if type(step) is int:
                yield from _faults(inner, f"{field}[{step}]")
            else:
                name = step.rstrip("_") if hasattr(note, "name") else step
                yield from _faults(inner, _joined(field, "" if name == "extra" else name))
    elif isinstance(error, BadFields):
        yield from ((_joined(field, name), message) for name, message in error.faults)
    elif isinstance(error, KeyError):
        yield field, _MISSING
    elif isinstance(error, ValueError):
        yield field, str(error)
    else:
        raise error


def _joined(field: str, name: str) -> str:
    return ".".join(filter(None, (field, name)))


def _with_unknown_keys(
    faults: list[tuple[str, str]], unknown: Iterable[str], cls: type, data: dict[str, Any]
) -> list[tuple[str, str]]:
    """Add the unknown keys. A misspelt key is one fault, not an unknown key and a missing one."""
    keys = keys_of(cls)
    missing = {field for field, message in faults if message.startswith("is missing")}
    explained = {field for field, _ in faults}
    for name in unknown:
        meant = closest(name, [other for other in keys if other not in data])
        if name not in explained and (meant in missing or "extra" not in fields_dict(cls)):
            faults = [fault for fault in faults if not (fault[0] == meant in missing)]
            hint = did_you_mean(name, keys) or f"; the keys are {', '.join(keys)}"
            faults.append((name, f"is not a known key{hint}"))
    return faults


_PLAIN = FileConverter()
