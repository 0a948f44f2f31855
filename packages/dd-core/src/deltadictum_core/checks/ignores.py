"""`dd-ignore: <topic>` comments. On the fast path."""

MARKER = "dd-ignore:"
_COMMENT_OPENERS = ("#", "//", "/*", "--", ";", "%", "(*", "{-", "<!", "{{!", "::")
# These open a comment only at the start of a line: VB, Vim, Fortran, batch, reST, block comments.
_LINE_OPENERS = ("'", '"', "!", "rem", "@rem", "..", "*")


def ignored_topics(line: str) -> list[str]:
    """The topics that a comment on this line names, as in `# dd-ignore: a/b, c/d because...`."""
    before, *comments = line.split(MARKER)
    if not comments or not _is_in_comment(before, comments[-1]):
        return []
    return [topic for comment in comments for topic in _leading_topics(comment)]


def _is_in_comment(before: str, after: str) -> bool:
    opener = before.strip().lower()
    if opener in _LINE_OPENERS:
        return opener not in "'\"" or opener not in after  # A closing quote makes it a string.
    return opener[:1] == "*" or any(sign in before for sign in _COMMENT_OPENERS)


def _leading_topics(comment: str) -> list[str]:
    topics: list[str] = []
    for entry in comment.split(","):
        first, *rest = entry.split() or [""]
        topic = first.removesuffix("*/").rstrip("*)}>#%-.;:").lower()
        if topic and ("/" in topic or not topics):
            topics.append(topic)
        if rest:
            break
    return topics
