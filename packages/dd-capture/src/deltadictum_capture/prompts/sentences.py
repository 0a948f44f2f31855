"""A prompt's own sentences, and the phrases that they hold.

In a table, phrases are separated by `|` and written in lower case without accents or apostrophes.
In a phrase, `a/b` is either word, `~` is up to six words, `^` is the start of a clause, `$` is its
end, and `_` is anything quoted. A language's `fillers` are skipped at the start of a clause, and
its `questions` open a question.
"""

MAX_PREVIEW = 200
_MAX_GAP, _MAX_WORDS = 6, 80
_MAX_PROMPT, _MAX_SENTENCES = 20_000, 40
_NOTICES = (
    "[request interrupted",
    "[system",
    "caveat:",
    "stop hook",
    "this session is being continued",
    "base directory for this skill",
    "the user doesn't want to",
    "the user wants to clarify",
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
_PASTED_STARTS = (">", "$ ", "#", "//", "/*", "+", "@@", "[", "{", "|", "E ", "at ", 'File "', "--")
_LOG_WORDS = ("error", "warn", "fatal", "traceback", "info", "debug", "fail", "exception", "panic")
_PASTE_WORDS = (
    "log output says said wrote comment error message issue ticket review text this dice salida"
    " mensaje esto"
)
_PLAIN = str.maketrans("áàâãäçéèêëíîïóôõöúùûüñ’‘—–", "aaaaaceeeeiiioooouuuun'',,", "*¡¿")
_GUIDES = (
    "claude.md",
    "claude.local.md",
    "agents.md",
    "gemini.md",
    ".cursorrules",
    "copilot-instructions.md",
)
_FULL_STOPS = str.maketrans({"。": "。 ", "！": "！ ", "？": "？ "})

Phrase = list[list[str]]


class Sentence:
    """A sentence as one language reads it. Commas stand between its clauses and at both ends."""

    __slots__ = ("asks", "known", "language", "text", "words")

    def __init__(self, text: str, language: dict[str, str], words: list[str]) -> None:
        self.text, self.language = text, language
        self.words = [","]
        fillers = [",", *language["fillers"].split()]
        for word in words:
            if self.words[-1] != "," or word not in fillers:
                self.words.append(word)
        self.words.append(",")
        self.known = {"~", *self.words}
        self.asks = "?" in text[-3:] or self.words[1] in language["questions"].split()

    def has(self, table: str) -> bool:
        return self._has_at(table, range(len(self.words)))

    def starts_with(self, table: str) -> bool:
        return self._has_at(table, range(1, 2))

    def _has_at(self, table: str, starts: range) -> bool:
        for phrase in _phrases(self.language[table]):
            if self.known.isdisjoint(phrase[-1]) or any(map(self.known.isdisjoint, phrase)):
                continue
            if any(self._fits(phrase, at) for at in starts):
                return True
        return False

    def _fits(self, phrase: Phrase, at: int) -> bool:
        for place, part in enumerate(phrase):
            if part == ["~"]:
                return any(self._fits(phrase[place + 1 :], at + gap) for gap in range(_MAX_GAP + 1))
            if at >= len(self.words) or self.words[at] not in part:
                return False
            at += 1
        return True


_PARSED: dict[str, list[Phrase]] = {}


def _phrases(table: str) -> list[Phrase]:
    if table not in _PARSED:
        phrases = table.replace("^", ",").replace("$", ",").split("|")
        _PARSED[table] = [[part.split("/") for part in phrase.split()] for phrase in phrases]
    return _PARSED[table]


def in_languages(texts: list[str], languages: tuple[dict[str, str], ...]) -> list[list[Sentence]]:
    """The sentences `texts`, once for each language."""
    split = [(text, _plain(text).split()[:_MAX_WORDS]) for text in texts]
    return [[Sentence(text, language, words) for text, words in split] for language in languages]


def as_preview(sentences: list[str]) -> str:
    text = " ".join(sentences)
    return text if len(text) <= MAX_PREVIEW else text[: MAX_PREVIEW - 1].rstrip() + "…"


def own_sentences(prompt: str, *, closing: bool = False) -> list[str]:
    """The sentences outside tags, code blocks, quotations and what looks pasted.

    With `closing`, the last line counts even after a long or pasted text, where people add a
    remark of their own.
    """
    text = prompt.strip()
    if len(text) > _MAX_PROMPT:
        text = text[:_MAX_PROMPT] + "\n" + text[_MAX_PROMPT:].rpartition("\n")[2][-500:]
    if text[:40].lower().startswith(_NOTICES):
        return []
    sentences: list[str] = []
    introduced = False
    prose = "\n".join(_without_tags(text).split("```")[::2])
    lines = [line for line in prose.splitlines() if line.strip()]
    for at, line in enumerate(lines):
        counts = not introduced and len(sentences) < _MAX_SENTENCES
        if (counts or (closing and at == len(lines) - 1)) and not _is_pasted(line):
            sentences += _sentences(line.strip())
        introduced = introduced or _introduces_paste(line)
    return sentences[:_MAX_SENTENCES] + sentences[_MAX_SENTENCES:][-2:]


def _plain(sentence: str) -> str:
    """A sentence as the tables write it: ` no , use _ instead `, with `_` for what is quoted."""
    text = sentence.replace("“", '"').replace("”", '"').replace("«", '"').replace("»", '"')
    text = " ".join(map(_plain_word, text.casefold().translate(_PLAIN).split()))
    text = f" {text} ".replace(" - ", " , ")
    for quote in '`"':
        text = " _ ".join(text.split(quote)[::2])
    first, *quoted = text.split(" '")
    text = " _ ".join([first, *[piece.replace("n't", "nt").partition("'")[2] for piece in quoted]])
    for mark in (", ", "; ", ": ", "... ", " (", ") "):
        text = text.replace(mark, " , ")
    words = [word.rstrip(".!?") for word in text.replace("'", "").split()]
    return f" {' '.join(filter(None, words)).strip(', ')} "


def _plain_word(word: str) -> str:
    """Every guide for agents becomes `claude.md`, in whatever folder or backticks it stands."""
    if word.strip("`@*.,;:!?()").endswith(_GUIDES) and word.count("`") != 1:
        return "claude.md"
    return word.replace(":", ": ") if word.replace(":", "", 1).isalpha() else word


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
    for word in line.removeprefix("- ").translate(_FULL_STOPS).split():
        words.append(word)
        quoted ^= sum(word.count(mark) for mark in '"`“”«»') % 2 == 1
        goes_on = quoted or word in ("e.g.", "i.e.") or word.endswith("..")
        if word[-1] in ".!?。！？" and not goes_on:
            sentences.append(" ".join(words))
            words = []
    return [*sentences, " ".join(words)] if words else sentences
