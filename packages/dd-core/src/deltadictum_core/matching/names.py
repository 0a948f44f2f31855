"""Tools' names and commands' output, in the forms in which triggers are compared with them."""

_SEPARATORS = str.maketrans("-. ", "___")


def plain_tool(name: str) -> str:
    """A tool's name, or a glob for one, as every harness would spell it.

    Codex calls the server `my-db` `my_db`, and `WebFetch` is elsewhere `web_fetch` or `webfetch`.
    """
    name = name.strip().lower()
    if name.startswith(
        "mcp__"
    ):  # As in Claude Code's settings, a server alone means all its tools.
        server, _, tool = name[5:].replace(".*", "*").partition("__")
        name = f"{server}/{tool}"
    name = name.translate(_SEPARATORS)
    if "/" not in name:
        return name.replace("_", "")
    return f"{name}*" if name.endswith("/") else name


def plain_output(text: str) -> str:
    """`text` without case or colour codes, and with one space for each run of white space."""
    if "\x1b" in text:
        first, *rest = text.split("\x1b[")
        text = "".join([first, *[piece.lstrip("0123456789;:?")[1:] for piece in rest]])
        text = text.replace("\x1b(B", "")  # How `tput sgr0` begins.
    return " ".join(text.casefold().split())
