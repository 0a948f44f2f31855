"""How exported files are named and recognised."""

_MARK = "<!-- Written by `deltadictum export --format "


def marker(format: str) -> str:
    return f"{_MARK}{format}`. Edit the memories in .dd/, not this file. -->"


def is_exported(text: str, format: str = "") -> bool:
    """Whether the marker opens the text, or follows its front matter. A quotation is not one."""
    if text.startswith("---\n"):
        text = text[3:].partition("\n---\n")[2]
    return text.lstrip().startswith(f"{_MARK}{format}`" if format else _MARK)


def file_stem(topic: str) -> str:
    """Short enough for any file system, in any script."""
    return topic.replace("/", "--")[:60]
