"""The sentences of a prompt that are its writer's own words. On the fast path."""

_MAX_PROMPT = 20_000
_NOTICES = (
    "[request interrupted",
    "[system",
    "caveat:",
    "stop hook",
    "this session is being continued",
    "base directory for this skill",
    "the user doesn't want to",
    "<task-notification",
    "<command-",
    "<local-command",
    "<bash-",
    "<teammate-message",
    "<user-prompt-submit-hook",
    "dd:",
    "[dd",
    "/",
    "!",
)
_PASTED_STARTS = (">", "$ ", "#", "//", "/*", "+", "@@", "[", "{", "|", "E ", "at ", "File ", "--")
_LOG_WORDS = ("error", "warn", "fatal", "traceback", "info", "debug", "fail", "exception", "panic")
_PASTE_WORDS = (
    "log output says said wrote comment error message issue ticket review text this dice salida"
    " mensaje esto"
)
_PLAIN = str.maketrans("áéíóúüñ’‘—–", "aeiouun'',,", "*¡¿")


def own_sentences(prompt: str) -> list[str]:
    """The sentences outside tags, code blocks, quotations and what looks pasted."""
    text = prompt[:_MAX_PROMPT].strip()
    if text[:40].lower().startswith(_NOTICES):
        return []
    sentences: list[str] = []
    introduced = False
    for line in "\n".join(_without_tags(text).split("```")[::2]).splitlines():
        if not line.strip():
            continue
        if not introduced and not _is_pasted(line):
            sentences += _sentences(line.strip())
        introduced = introduced or _introduces_paste(line)
    return sentences[:40]


def plain(sentence: str) -> str:
    """A sentence as the tables write it: ` no , use _ instead `, with `_` for what is quoted."""
    text = sentence.replace("“", '"').replace("”", '"').replace("«", '"').replace("»", '"')
    text = f" {text.lower().translate(_PLAIN)} ".replace(" - ", " , ")
    for quote in '`"':
        text = " _ ".join(text.split(quote)[::2])
    first, *quoted = text.split(" '")
    text = " _ ".join([first, *[piece.replace("n't", "nt").partition("'")[2] for piece in quoted]])
    for mark in (", ", "; ", ": ", "... ", " (", ") "):
        text = text.replace(mark, " , ")
    words = [word.rstrip(".!?") for word in text.replace("'", "").split()]
    return f" {' '.join(filter(None, words)).strip(', ')} "


def _without_tags(text: str) -> str:
    """Harnesses wrap what they add to a prompt in tags such as `<system-reminder>`."""
    at = 0
    for _ in range(50):
        if (start := text.find("<", at)) < 0:
            break
        name = text[start + 1 : start + 60].partition(">")[0].partition(" ")[0]
        end = text.find(f"</{name}>", start)
        if end >= 0:
            text = text[:start] + "\n" + text[end + len(name) + 3 :]
        at = start + 1
    return text


def _is_pasted(line: str) -> bool:
    text = line.strip()
    if line.startswith(("    ", "\t")) or text.startswith(_PASTED_STARTS):
        return True
    first = text.split()[0]
    if any(word in first.lower() for word in _LOG_WORDS) and (first[-1] == ":" or first.isupper()):
        return True
    stamped = sum(char.isdigit() for char in first) >= 4 or first.count(":") > 1
    return stamped or text.endswith((";", "{", "}")) or text.startswith(("npm ERR", "npm error"))


def _introduces_paste(line: str) -> bool:
    lowered = line.rstrip().lower()
    return lowered.endswith(":") and any(word in lowered for word in _PASTE_WORDS.split())


def _sentences(line: str) -> list[str]:
    sentences, words, quoted = [], [], False
    for word in line.removeprefix("- ").split():
        words.append(word)
        quoted ^= sum(word.count(mark) for mark in '"`“”«»') % 2 == 1
        if word[-1] in ".!?" and not quoted and word not in ("e.g.", "i.e.") and word[-2:] != "..":
            sentences.append(" ".join(words))
            words = []
    return [*sentences, " ".join(words)] if words else sentences
