"""When Claude Code loads a rule file by itself, as seen in the real binary.

In doubt the answer is no: a rule heard twice costs tokens, but one never heard is lost.
"""

from deltadictum_core.api.events import Call, Prompt
from deltadictum_core.api.index import covers, expand
from deltadictum_core.api.system import (
    FILE,
    absolute,
    ancestors,
    file_type,
    getenv,
    read_file,
    relative,
)
from deltadictum_hooks.protocol import HookInput

_RULES = "/.claude/rules/"
_SEARCHED_BYTES = 4 * 1024 * 1024
# The options with which a program still shows lines of its one file. Digits are taken off.
_SHOWING = {
    "cat": ("-n",),
    "nl": (),
    "head": ("-", "-n"),
    "tail": ("-", "-n"),
    "sed": ("-n",),
    "grep": ("-n", "-i", "-E", "-F", "-A", "-B", "-C"),
    "rg": ("-n", "-i", "-F", "-A", "-B", "-C"),
}


def loads(received: HookInput, root: str, source: str, text: str) -> bool:
    """Whether this call, or an `@file` in this prompt, brings in the rule file `source`."""
    start = absolute(getenv("CLAUDE_PROJECT_DIR"), received.cwd)
    paths = [path for path in _files_opened(received) if relative(path, start)]
    return any(_applies(f"{root}/{source}", text, path) for path in paths)


def _applies(source: str, text: str, path: str) -> bool:
    package, is_rule, name = source.rpartition(_RULES)
    if is_rule:
        within = relative(path, package)
        return bool(within and name.endswith(".md") and _matches(own_globs(text, "paths"), within))
    folder, _, name = source.rpartition("/")
    if name == "AGENTS.md":  # Only the fallback of a project that has no CLAUDE.md.
        names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
        rivals = [f"{above}/{name}" for above in ancestors(folder) for name in names]
        return bool(relative(path, folder)) and not any(map(file_type, rivals))
    return name == "CLAUDE.md" and bool(relative(path, folder.removesuffix("/.claude")))


def _files_opened(received: HookInput) -> list[str]:
    moment = received.moment
    if isinstance(moment, Prompt):
        return [event.path for event in moment.events if file_type(event.path) == FILE]
    if not isinstance(moment, Call):
        return []
    paths = list({event.path for event in moment.events if event.path})
    if moment.tool in ("Read", "Write", "Edit"):
        return paths
    is_one_file = len(paths) == 1 and file_type(paths[0]) == FILE
    return (
        paths
        if moment.tool == "Bash" and is_one_file and _shows(moment, paths[0], received.cwd)
        else []
    )


def _shows(call: Call, path: str, cwd: str) -> bool:
    """Whether the command is a plain reading of the file that will print some of it."""
    from deltadictum_core.api.shell import simple_commands

    steps = simple_commands(call.command, cwd)
    if len(steps) != 1 or any(sign in call.command for sign in "<>$`*?&{"):
        return False
    program, *words = steps[0].words or [""]
    options = [word.rstrip("0123456789") for word in words[:-1] if word.startswith("-")]
    operands = [word for word in words[:-1] if not word.startswith("-")]
    if program not in _SHOWING or call.command.split()[0] != program or not words:
        return False
    if absolute(words[-1], cwd) != path or not set(options) <= set(_SHOWING[program]):
        return False
    if program in ("grep", "rg"):
        return bool(operands) and _will_find(operands[-1], path, "-i" in options)
    if program == "sed":
        return len(operands) == len(options) == 1 and operands[0].strip("0123456789,") == "p"
    return all(word.isdecimal() for word in operands)


def _will_find(pattern: str, path: str, any_case: bool) -> bool:
    """A search that finds nothing loads nothing. Only plain text can be looked for in advance."""
    text = (read_file(path, _SEARCHED_BYTES) or b"").decode("utf-8", "replace")
    if any(sign in pattern for sign in "\\^[(|+"):
        return False
    return pattern.lower() in text.lower() if any_case else pattern in text


def own_globs(text: str, key: str) -> list[str]:
    """The entries of `key` in the first front matter; none if a harness cannot read them."""
    front, closed, _ = text[3:].partition("\n---")
    _, found, rest = front.partition(f"\n{key}:")
    if not (text.startswith("---") and closed and found):
        return []
    first, *below = [line.partition(" #")[0].strip() for line in rest.split("\n")]
    if first.startswith("[") and first.endswith("]"):
        items = [item.strip() for item in _split(first[1:-1])]
    elif first:
        return _split(first.strip("\"'"))
    else:
        items = []
        for line in [line for line in below if line and not line.startswith("#")]:
            if not line.startswith("- "):
                break
            items.append(line[2:].strip())
    if any(item.startswith(("*", "!", "{", "[")) for item in items):  # That is not YAML.
        return []
    return [glob for item in items for glob in _split(item.strip("\"'"))]


def _split(listed: str) -> list[str]:
    globs: list[str] = []
    for part in listed.split(","):
        if globs and globs[-1].count("{") > globs[-1].count("}"):
            globs[-1] += f",{part}"
        else:
            globs.append(part.strip())
    return globs


def _matches(globs: list[str], path: str) -> bool:
    """Whether the globs match as in .gitignore, once a closing `/**` is taken off each."""
    verdict = False
    for glob in globs:
        unwanted, pattern = glob.startswith("!"), glob.removeprefix("!").removesuffix("/**")
        literal = pattern.replace("\\\\", "\\").replace("\\[", "[").replace("\\]", "]")
        has_class = pattern.count("[") > pattern.count("\\[")
        if has_class or "\\" in literal or literal.startswith("./"):
            verdict = verdict and not unwanted
            continue
        anywhere = "" if "/" in literal.rstrip("/") else "**/"
        if literal and covers(expand(f"{anywhere}{literal}/**"), path):
            verdict = not unwanted
    return verdict
