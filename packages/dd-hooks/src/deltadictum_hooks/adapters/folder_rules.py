"""When a harness other than Claude Code loads a rule file by itself.

Each loads files from the folder where the session began and from those above it.
In doubt the answer is no, as it is when the person has changed a setting that decides.
"""

from deltadictum_core.api.events import Call
from deltadictum_core.api.index import covers, expand
from deltadictum_core.api.system import (
    FILE,
    absolute,
    ancestors,
    encode,
    file_type,
    getenv,
    os,
    read_file,
    relative,
)
from deltadictum_hooks.adapters.claude_rules import own_globs
from deltadictum_hooks.protocol import HookInput

_MOST_BYTES = 1024 * 1024
_CODEX_BYTES = 32 * 1024  # For all the files together; it cuts off the rest.
_CODEX_SETTINGS = (b"project_doc_", b"project_root_markers", b'"untrusted"')


def codex_loads(source: str) -> bool:
    # A payload's `cwd` is the call's folder, but the hook runs in the session's.
    folders = _folders_to_git_top(absolute(os.getcwd(), "/"))
    settings = _own_file("CODEX_HOME", ".codex", "config.toml")
    settings += b"".join([_content(f"{folder}/.codex/config.toml") for folder in folders])
    if any(name in settings for name in _CODEX_SETTINGS):
        return False
    room = _CODEX_BYTES
    for folder in reversed(folders):
        guide = _first_in(folder, "AGENTS.override.md", "AGENTS.md")
        room -= os.stat(guide).st_size if guide else 0
        if _is_same_rule_file(guide, source):
            return room >= 0
    return False


def grok_loads(received: HookInput, source: str) -> bool:
    folders = _folders_to_git_top(received.cwd)
    folder, _, name = source.rpartition("/")
    if name in ("AGENTS.md", "CLAUDE.md") and folder in folders:
        found = True
    elif name == "CLAUDE.md" and folder.removesuffix("/.claude") in folders:
        found = _grok_reads_others()
    else:
        places = [f"{above}/.{tool}/rules" for above in folders for tool in ("claude", "cursor")]
        found = name.endswith(".md") and folder in places and _grok_reads_others()
    return found and _grok_trusts(folders[-1]) and not _is_ignored(folder, name)


def _grok_reads_others() -> bool:
    switches = ("CLAUDE_RULES", "CLAUDE_AGENTS", "CURSOR_RULES")
    is_switched = any(getenv(f"GROK_{switch}_ENABLED") for switch in switches)
    return not is_switched and b"compat" not in _own_file("GROK_HOME", ".grok", "config.toml")


def _grok_trusts(top: str) -> bool:
    """Hooks in the person's home run in a folder that is not trusted, where no rule is loaded."""
    trusted = _own_file("GROK_HOME", ".grok", "trusted_folders.toml")
    return encode(f'[folders."{top}"]\ntrusted = true') in trusted


def _is_ignored(folder: str, name: str) -> bool:
    from deltadictum_core.api.git import run_git

    return run_git(folder, "check-ignore", "--no-index", "--quiet", "--", name) is not None


def opencode_loads(received: HookInput, source: str) -> bool:
    if getenv("OPENCODE_DISABLE_PROJECT_CONFIG"):
        return False
    names = ["AGENTS.md", "CLAUDE.md"]
    if getenv("OPENCODE_DISABLE_CLAUDE_CODE") or getenv("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT"):
        names.pop()
    folder, folders = source.rpartition("/")[0], _folders_to_git_top(received.cwd)
    if folder in folders:  # One AGENTS.md in any of them shuts out every CLAUDE.md.
        has_agents = any(_first_in(above, "AGENTS.md") for above in folders)
        return _is_same_rule_file(_first_in(folder, *names[: 1 if has_agents else 2]), source)
    is_opened = relative(folder, received.cwd) and relative(
        _text_file_read(received, "read"), folder
    )
    return bool(is_opened) and _is_same_rule_file(_first_in(folder, *names), source)


def copilot_loads(received: HookInput, source: str, text: str) -> bool:
    """A rule with globs, or a lower folder's guide, is loaded by a `view` of a file it covers."""
    top, viewed = _folders_to_git_top(received.cwd)[-1], _text_file_read(received, "view")
    path, (folder, _, name) = relative(source, top) or "", source.rpartition("/")
    if path in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"):
        return True
    if path and name in ("AGENTS.md", "CLAUDE.md") and not folder.endswith("/.claude"):
        return bool(relative(viewed, folder))
    if path.startswith(".claude/rules/") and name.endswith(".md"):
        key = "paths"
    elif path.startswith(".github/instructions/") and name.endswith(".instructions.md"):
        key = "applyTo"
    else:
        return False
    if f"\n{key}:" not in text.partition("\n---")[0]:
        return True
    globs, within = own_globs(text, key), relative(viewed, top)
    if any(sign in glob for glob in globs for sign in "![\\"):
        return False
    return "**" in globs or bool(within and any(covers(expand(glob), within) for glob in globs))


def gemini_loads(received: HookInput, source: str) -> bool:
    """A lower folder's GEMINI.md is added to the result of reading a file there."""
    folder, _, name = source.rpartition("/")
    settings = _own_file("GEMINI_CLI_HOME", "", ".gemini/settings.json")
    if name != "GEMINI.md" or b"fileName" in settings + _content(
        f"{received.cwd}/.gemini/settings.json"
    ):
        return False
    if folder in (received.cwd, _folders_to_git_top(received.cwd)[-1]):
        return True
    is_read = relative(_text_file_read(received, "read_file"), folder)
    return bool(relative(folder, received.cwd) and is_read and received.heard)


def _text_file_read(received: HookInput, tool: str) -> str:
    """Only the read tool brings in a lower folder's file, and only when it shows some text."""
    call = received.moment
    if not isinstance(call, Call) or call.tool != tool or not call.events:
        return ""
    path = call.events[0].path
    start = _content(path)[:4096]
    return path if start and b"\0" not in start else ""


def _folders_to_git_top(start: str) -> list[str]:
    """`start` and the folders above it in its git work tree; without git, `start` alone."""
    folders = ancestors(start)
    for number, folder in enumerate(folders, 1):
        if file_type(f"{folder}/.git"):
            return folders[:number]
    return [start]


def _first_in(folder: str, *names: str) -> str:
    paths = [f"{folder}/{name}" for name in names]
    return next((path for path in paths if file_type(path, follow=True) == FILE), "")


def _is_same_rule_file(loaded: str, source: str) -> bool:
    """AGENTS.md and CLAUDE.md are often one file under two names, and only one is imported."""
    if not loaded or loaded.rpartition("/")[0] != source.rpartition("/")[0]:
        return False
    first, second = os.stat(loaded), os.stat(source)
    is_one_file = (first.st_dev, first.st_ino) == (second.st_dev, second.st_ino)
    return is_one_file or _content(loaded) == _content(source) != b""


def _own_file(variable: str, default: str, name: str) -> bytes:
    home = getenv(variable) or f"{getenv('HOME') or getenv('USERPROFILE')}/{default}"
    path = f"{home}/{name}"
    if file_type(path, follow=True) != FILE:
        return b""
    with open(path, "rb") as stream:  # It is the person's own, so a link may be followed.
        return stream.read(_MOST_BYTES)


def _content(path: str) -> bytes:
    return read_file(path, _MOST_BYTES) or b""
