"""Names and figures that any project has, so that advice is no more specific for them."""

import builtins
import keyword
import re

_NAMES = re.compile(
    r"javascript|typescript|github|gitlab|macos|ios|camelcase|pascalcase|snake_case|utf-?8"
    r"|node\.js|and/or|ci/cd|try/(catch|except)|read/write|true/false|input/output|if/else"
    r"|async/await|e2e|readme(\.md)?|license|apis|\.gitignore|\.env|todo|fixme|console\.\w+"
    r"|git (add|commit|diff|log|status)|const|let|var|null|undefined|nil|unknown|catch|throw|this"
    r"|self|err|error|function|string|void|unwrap|main|tests?|src|docs?|utils?",
    re.IGNORECASE,
)
_PYTHON_NAMES = {*keyword.kwlist, *dir(builtins)}
_FIGURES = re.compile(
    # Rules of style.
    r"\d+[ -](lines?|líneas|char(acter)?s?|caracteres|spaces|parameters|arguments)\b"
    r"|\d+ ?% (of |de )?(\w+ )?(coverage|cobertura)|(coverage|cobertura)[a-z ]{0,20}\d+ ?%|100 ?%"
    # Standards, and the versions of languages.
    r"|\b(pep|iso|rfc|ieee|wcag|top|python|java|node|ruby|go|php|es)[ -]?\d[\d.]*"
    r"|\bhttp \d{3}|\b[45]\d\d for\b"
    # Sayings and years.
    r"|\b24/7|\b80/20|\b(in|en|since) 20\d\d\b",
    re.IGNORECASE,
)


def is_everyday(name: str) -> bool:
    name = name.removesuffix("()")
    return name in _PYTHON_NAMES or bool(_NAMES.fullmatch(name))


def without_everyday_figures(text: str) -> str:
    return _FIGURES.sub(" ", text)
