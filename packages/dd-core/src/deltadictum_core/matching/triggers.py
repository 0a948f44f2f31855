"""Compiling a trigger into the plain data that the matcher reads, with the slow work done."""

import shlex
from typing import Any

from deltadictum_core.matching.globs import compile_globs
from deltadictum_core.matching.names import plain_output, plain_tool
from deltadictum_core.matching.words import words
from deltadictum_core.model.memory import Trigger

# Endings that take "es" in English or Spanish. Others do not, or "notes" would be "not".
_TAKES_ES = ("s", "x", "z", "ch", "sh", "o", "l", "r", "n", "d", "j", "y", "i", "u")
_CHANGED_ENDINGS = (("y", "ies"), ("z", "ces"), ("ex", "ices"), ("ix", "ices"), ("sis", "ses"))
_IRREGULAR = (
    ("child", "children"),
    ("person", "people"),
    ("leaf", "leaves"),
    ("half", "halves"),
    ("shelf", "shelves"),
    ("life", "lives"),
    ("quiz", "quizzes"),
    ("axis", "axes"),
    ("criterion", "criteria"),
    ("corpus", "corpora"),
)
# Each looks like the plural of another word, and is not.
_NOT_PLURALS = ("news", "https", "ftps", "its", "has", "does", "was", "his", "canvas", "cors")


def compile_trigger(trigger: Trigger, fold_case: bool = False) -> dict[str, Any]:
    """A field is present exactly when the trigger has it, even if none of its entries can match."""
    fields = {
        name: list(filter(None, _compile_field(name, entries, fold_case)))
        for name, entries in trigger.entries.items()
    }
    return {"on": list(trigger.on)} | fields


def _compile_field(name: str, entries: tuple[str, ...], fold_case: bool) -> list[Any]:
    match name:
        case "paths" | "not_paths":
            return compile_globs(entries, fold_case)
        case "symbols":
            return [symbol.strip() for symbol in entries]
        case "commands":
            return [command_words(entry) for entry in entries]
        case "keywords" | "not":
            return [phrase_forms(entry) for entry in entries]
        case "tools":
            return [plain_tool(entry) for entry in entries]
        case "output":
            return [plain_output(entry) for entry in entries]
        case "branches":
            return compile_globs(entries)
    raise NotImplementedError(f"the matcher does not know the field {name}")


def command_words(entry: str) -> list[str]:
    try:
        found = shlex.split(entry.replace("\\", "\\\\"))
    except ValueError:
        found = entry.split()
    found = [word.removeprefix("./") for word in found if word]
    if found and not found[0].startswith("-"):
        found[0] = found[0].replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    return found


def phrase_forms(phrase: str) -> list[list[str]]:
    return [_number_forms(word) for word in words(phrase)]


def _number_forms(word: str) -> list[str]:
    """The word with its possible plurals and singulars."""
    if len(word) < 2 or not (word.isascii() and word[-1].isalpha()):
        return [word]
    forms = [word] if f"{word}s" in _NOT_PLURALS else [word, f"{word}s"]
    forms += [form for pair in _IRREGULAR if word in pair for form in pair if form != word]
    if word.endswith(_TAKES_ES):
        forms.append(f"{word}es")
    if word in _NOT_PLURALS:
        return forms
    if len(word) > 2 and word.endswith("s") and not word.endswith("ss"):
        forms.append(word[:-1])
    if len(word) > 4 and word.endswith("es") and word[:-2].endswith(_TAKES_ES):
        forms.append(word[:-2])
    for singular, plural in _CHANGED_ENDINGS:
        if word.endswith(singular):
            forms.append(word.removesuffix(singular) + plural)
        if word.endswith(plural) and len(word) > len(plural) + 1:
            forms.append(word.removesuffix(plural) + singular)
    return forms
