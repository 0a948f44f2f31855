"""Between PowerShell and programs: the words that one gets, and the script that `pwsh` is given."""

from deltadictum_core.shell import tools
from deltadictum_core.shell.steps import UNKNOWN, program_name, split_options
from deltadictum_core.shell.tools import listed

_KNOWN = tools.WRAPPERS + tools.SPEAKERS + tools.GREPS + " pytest cargo go make dotnet curl cmd "
# After these comes code, a pattern or a message, whose backslashes separate no folders.
_BEFORE_TEXT = ("-c", "-e", "-m", "-k", "-S", "-G", "--grep", "--regexp", "-Command")
# The options of `pwsh` and `powershell` that take a value, each with its shortest spelling.
_VALUED = (
    ("executionpolicy", "ex"),
    ("ep", "ep"),
    ("workingdirectory", "wo"),
    ("wd", "wd"),
    ("windowstyle", "w"),
    ("inputformat", "inp"),
    ("if", "if"),
    ("outputformat", "o"),
    ("of", "of"),
    ("configurationname", "config"),
    ("settingsfile", "settings"),
    ("version", "v"),
    ("command", "c"),
    ("commandwithargs", "commandw"),
    ("cwa", "cwa"),
    ("encodedcommand", "e"),
    ("ec", "ec"),
    ("file", "f"),
)


def native_words(words: list[str]) -> list[str]:
    """A program's words as a POSIX shell would have them: `npm` for `npm.cmd`, `a/b` for `a\\b`."""
    name = program_name(words[0])
    if name[-4:].lower() in (".cmd", ".bat"):
        name = name[:-4]
    if listed(name.lower().removesuffix(".ps1"), _KNOWN):
        name = name.lower().removesuffix(".ps1")
    patterns: list[str] = []
    if listed(name, tools.GREPS):
        patterns = tools.split_grep(name, words[1:])[1]
    elif name == "git" and "grep" in words:
        patterns = split_options(words[words.index("grep") + 1 :], "ABCefm")[1][:1]
    texts = {*patterns, *[words[at + 1] for at, it in enumerate(words[:-1]) if it in _BEFORE_TEXT]}
    return [name] + [
        word.replace("\\", "/")
        if "\\" in word and word not in texts and _is_like_a_path(word)
        else word
        for word in words[1:]
    ]


def _is_like_a_path(word: str) -> bool:
    starts_well = word[0] != "\\" or word[:2] == "\\\\"
    return starts_well and len(word) < 1024 and not any(sign in word for sign in "^$|+?{'\"\n;<")


class Invocation:
    """What the words of `pwsh` or `powershell` ask for: a `script`, or a `file` and its words.

    With neither, the script comes from its input. `own` counts the words before them.
    """

    def __init__(self, words: list[str]) -> None:
        self.script = self.folder = ""
        self.file: list[str] = []
        at, option = 1, "command" if words[0].lower() == "powershell" else "file"
        while at < len(words) and words[at][:1] == "-" and words[at] != "-":
            typed = words[at].lstrip("-").lower()
            fitting = [
                it for it, least in _VALUED if it.startswith(typed) and typed.startswith(least)
            ]
            name = "".join(fitting[:1])
            at += 1
            if name in ("command", "commandwithargs", "cwa", "encodedcommand", "ec", "file"):
                option = name
                break
            if name in ("workingdirectory", "wd"):
                self.folder = "".join(words[at : at + 1]).replace("\\", "/")
            at += 1 if name else 0
        self.own, rest = at, [] if words[at:] == ["-"] else words[at:]
        if option == "file":
            self.file = rest
        elif option[0] == "e":
            self.script = _decoded("".join(rest[:1]))
        else:
            self.script = " ".join(rest if option == "command" else rest[:1])


def _decoded(text: str) -> str:
    from binascii import a2b_base64

    try:
        return a2b_base64(text).decode("utf-16-le")
    except ValueError:
        return UNKNOWN


def from_cmd(words: list[str]) -> str:
    """The line after `cmd /c` as PowerShell, whose aliases are the names of cmd's own commands."""
    line = " ".join([f'"{it}"' if " " in it and len(words) > 1 else it for it in words]).split(" ")
    switches = {"/s": "-Recurse", "/f": "-Force", "/q": "", "/y": "", "/b": "", "/d": ""}
    is_own = listed(line[0].lower(), " del erase rd rmdir copy move dir cd ")
    return " ".join([switches.get(it.lower(), it) if is_own else it for it in line])
