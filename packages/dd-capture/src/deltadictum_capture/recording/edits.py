"""What the footprint keeps of a change: identifiers, and where it is."""

from deltadictum_capture.redaction import scrub
from deltadictum_core.api.events import Event
from deltadictum_core.api.system import encode, read_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_core.api.footprint import Row

# The words of any other file are its content, and may be the values of settings.
_CODE = (
    " py pyi ipynb js jsx mjs cjs ts tsx mts vue svelte go rs java kt kts scala cs fs rb rake php"
    " swift c h cc cpp hpp m ex exs erl hs lua dart zig clj sql proto graphql "
)
_PUNCTUATION = "!$%&)*+,-/:;<=>?@[\\]^{|}~"
_SEPARATE = str.maketrans(dict.fromkeys(_PUNCTUATION, " ") | {"(": "( ", "'": '"', "`": '"'})
_MOST_NAMES, _NAME_LENGTH = 40, 80
_READ_LENGTH, _FILE_BYTES = 4096, 1024 * 1024


def describe_change(root: str, event: Event) -> "Row":
    is_code = f" {event.path.rpartition('.')[2]} " in _CODE
    return {"names": _names(event.text) if is_code else []} | _place(root, event)


def _names(text: str) -> list[str]:
    """The names that look like code, outside strings and comments, in the text's first lines."""
    if len(text) > _READ_LENGTH:  # Whole lines, so that no secret loses what gives it away.
        text = text[: text.rfind("\n", 0, _READ_LENGTH) + 1]
    code = " ".join(scrub(text).replace("'''", '"""').split('"""')[::2])
    names: dict[str, None] = {}
    for line in code.replace("//", "#").translate(_SEPARATE).split("\n"):
        for word in " ".join(line.split('"')[::2]).partition("#")[0].split():
            if _is_code(word):
                names[word.strip(".(")] = None
    return list(names)[:_MOST_NAMES]


def _is_code(word: str) -> bool:
    name = word.strip(".(")
    if not 2 < len(name) <= _NAME_LENGTH or not name.replace(".", "_").isidentifier():
        return False
    if not name.isalpha() and sum(map(str.isdigit, name)) > 3:
        return False  # More likely a key of a shape that nobody listed.
    return word[-1] == "(" or "_" in name or "." in name or not name[1:].islower()


def _place(root: str, event: Event) -> "Row":
    """The lines that an edit left, with the hash that finds them again once they have moved."""
    replacements = event.change.replacements if event.change else []
    written = encode(replacements[-1][1].replace("\r\n", "\n").strip()) if replacements else b""
    data = (written and read_inside(root, event.path, _FILE_BYTES)) or b""
    text = data.replace(b"\r\n", b"\n")
    if not written or len(data) > _FILE_BYTES or text.count(written) != 1:
        return {}
    from deltadictum_core.api.delivery import citation

    first = text.count(b"\n", 0, text.index(written)) + 1
    lines = (first, first + written.count(b"\n"))
    digest, size = citation(data, lines)
    return {"lines": lines, "sha256": digest, "size": size}
