"""Calls of tools that are neither a harness's file tools nor its shell.

Each makes a `tool` event. The tools of the filesystem, Serena and JetBrains MCP servers also make
the events of what they do. People choose a server's name, so these are known by the tool's name
and its arguments.
"""

from deltadictum_core.events import Call, Event, edit_events, write_events
from deltadictum_core.machine.paths import absolute, find_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_READS = (
    "read_file read_text_file read_media_file read_multiple_files get_file_text_by_path "
    "get_symbols_overview"
)
_SEARCHES = (
    "list_directory list_directory_with_sizes directory_tree search_files "
    "list_dir find_file search_for_pattern find_symbol find_referencing_symbols "
    "list_directory_tree search_in_files_by_text search_in_files_by_regex find_files_by_glob "
    "find_implementations find_declaration search_in_files_content list_files_in_folder "
    "list_directory_tree_in_folder find_files_by_name_substring find_files_by_name_keyword"
)
_WRITES = (
    "write_file create_text_file create_new_file create_new_file_with_text "
    "replace_file_text_by_path"
)
_EDITS = (
    "edit_file replace_content replace_regex replace_in_files replace_lines delete_lines "
    "insert_at_line replace_symbol_body insert_after_symbol insert_before_symbol rename_symbol "
    "safe_delete_symbol replace_text_in_file replace_specific_text rename_refactoring "
    "reformat_file jet_brains_rename jet_brains_move jet_brains_safe_delete "
    "jet_brains_inline_symbol"
)
_RUNS = "execute_shell_command execute_terminal_command"
# These arguments give a path from the project's root, where `path` starts at the working folder.
_FROM_ROOT = (
    "relative_path",
    "pathInProject",
    "directoryPath",
    "directoryToSearch",
    "subDirectoryRelativePath",
)
_NOT_TEXT = ("path", "projectPath", "mode", *_FROM_ROOT)


def mcp_names(tool: str) -> list[str]:
    """The names of a tool: `server/tool` for `mcp__server__tool` or `server__tool`.

    Claude Code puts a plugin's or connector's name before its server's, which answers without it.
    """
    server, found, name = tool.removeprefix("mcp__").partition("__")
    if not found:
        return [tool]
    servers = [server, server.removeprefix("claude_ai_")]
    if server.startswith("plugin_"):
        servers.append(server.split("_", 2)[-1])
    return [f"{each}/{name}" for each in dict.fromkeys(servers)]


def joined_names(tool: str, separator: str) -> list[str]:
    """Every reading of a name in which one `separator` of several may follow an MCP server's."""
    cuts = [at for at, char in enumerate(tool) if char == separator]
    return [tool, *[f"{tool[:at]}/{tool[at + 1 :]}" for at in cuts]]


def tool_call(
    tool: str, given: "dict[str, Any]", cwd: str, id: str = "", names: list[str] | None = None
) -> Call:
    """A call with the input `given`. `names` are needed where `mcp_names` cannot read `tool`."""
    names = names or mcp_names(tool)
    event = Event("tool", "", _text_in(given))
    event.tools = names
    call = Call([event], "", tool, id)
    for name in [each.partition("/")[2] for each in names if "/" in each]:
        if name in _RUNS.split() and (command := _text(given, "command")):
            from deltadictum_core.shell.reader import read_command

            call.command = command
            call.events += read_command(command, absolute(_text(given, "cwd"), _root(given, cwd)))
        else:
            call.events += _file_events(name, given, cwd)
        if call.events[1:]:
            break
    return call


def _file_events(name: str, given: "dict[str, Any]", cwd: str) -> list[Event]:
    if name == "move_file":
        return _move_events(_text(given, "source"), _text(given, "destination"), cwd)
    paths = _paths(given, cwd)
    if name not in _EDITS.split():  # Serena has each query again for its JetBrains back end.
        name = name.removeprefix("jet_brains_")
    if name in _READS.split() or (name in _EDITS.split() and _is_dry_run(given)):
        return [Event("read", path) for path in paths]
    if name in _WRITES.split() and paths:
        return write_events(paths[0], _text(given, "content", "text"))
    text = _text_in([value for key, value in given.items() if key not in _NOT_TEXT])
    if name in _SEARCHES.split():
        return [Event("search", paths[0] if paths else _root(given, cwd), text)]
    if name in _EDITS.split() and paths:
        known = _replacements(given)
        return edit_events(paths[0], known) if known else [Event("edit", paths[0], text)]
    return []


def _move_events(source: str, destination: str, cwd: str) -> list[Event]:
    from deltadictum_core.shell.changers import files_within
    from deltadictum_core.shell.steps import DISK

    inside = files_within(DISK, [source and absolute(source, cwd)])
    moves = [("edit", source), ("write", destination), *[("edit", path) for path in inside]]
    return [Event(kind, absolute(path, cwd)) for kind, path in moves if path]


def _is_dry_run(given: "dict[str, Any]") -> bool:
    return bool(given.get("dryRun") or given.get("dry_run"))


def _paths(given: "dict[str, Any]", cwd: str) -> list[str]:
    if in_project := _text(given, *_FROM_ROOT):
        root = _root(given, cwd)
        # JetBrains also takes `/` for the project's root.
        is_rooted = "pathInProject" in given and not in_project.startswith(f"{root}/")
        return [absolute(in_project.lstrip("/") if is_rooted else in_project, root)]
    several = given.get("paths")
    named = several if isinstance(several, list) else [given.get("path")]
    folder = _text(given, "projectPath") or cwd
    return [absolute(path, folder) for path in named if path and isinstance(path, str)]


def _root(given: "dict[str, Any]", cwd: str) -> str:
    return absolute(_text(given, "projectPath") or find_root(cwd) or cwd, cwd)


def _replacements(given: "dict[str, Any]") -> list[tuple[str, str, bool]]:
    """The exact replacements that an edit makes; none where only the server can work them out."""
    if given.get("mode") == "literal" and _text(given, "needle"):
        return [(_text(given, "needle"), _text(given, "repl"), True)]
    edits = given.get("edits")
    # JetBrains, whose edit stands alone, replaces every occurrence unless it is told not to.
    everywhere = not isinstance(edits, list) and given.get("replaceAll") is not False
    return [
        (_text(edit, "oldText"), _text(edit, "newText"), everywhere)
        for edit in (edits if isinstance(edits, list) else [given])
        if isinstance(edit, dict) and _text(edit, "oldText")
    ]


def _text(given: "dict[str, Any]", *keys: str) -> str:
    """The first of these arguments that holds text."""
    return next((given[key] for key in keys if isinstance(given.get(key), str) and given[key]), "")


def _text_in(value: object) -> str:
    """Every string in a tool's input, at any depth, each on its own line."""
    found, waiting = [], [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, (dict, list)):
            waiting += reversed(item.values() if isinstance(item, dict) else item)
    return "\n".join(found)
