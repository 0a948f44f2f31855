"""Claude Code's transcripts and streams, whose entries differ only in a few keys' names."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from attrs import define

from deltadictum_core.api.system import absolute
from deltadictum_eval.replay.recorded_tree import RecordedTree
from deltadictum_eval.replay.recording import Compaction, ReplayStep
from deltadictum_eval.trial.stream import Json, ToolCall
from deltadictum_hooks.api import text_of

_NOT_TYPED = ("isMeta", "isCompactSummary", "isSynthetic")
# What the harness handles itself, and keeps in the transcript as if the person had said it.
_LOCAL = ("<command-name>", "<local-command-", "<bash-", "[Request interrupted")
_SLASH_COMMAND = re.compile(r"<command-(?:name|args)>(.*?)</command-", re.DOTALL)


@define
class _Prompt:
    text: str
    reply: int
    cwd: str


@define
class _Call:
    call: ToolCall
    agent: str
    cwd: str
    error: str = ""
    replaced: bool | None = None


def read_conversation(
    entries: Iterable[Json], tree_at: Callable[[str], RecordedTree], prompt: str = ""
) -> list[ReplayStep | Compaction]:
    """`tree_at` is given the first recorded folder. A stream does not hold its `prompt`."""
    conversation = _Conversation()
    if prompt:
        conversation.moments.append(_Prompt(prompt, 0, ""))
    for entry in entries:
        conversation.read(entry)
    return _steps(conversation.moments, tree_at(conversation.start), conversation.start)


class _Conversation:
    """Gathers calls first, since a call's result says whether a hook ever saw it."""

    def __init__(self) -> None:
        self.moments: list[_Prompt | _Call | Compaction] = []
        self.start = ""
        self._calls: dict[str, _Call] = {}
        self._replies: dict[object, int] = {}
        self._seen: set[str] = set()

    def read(self, entry: Json) -> None:
        uuid, cwd = text_of(entry.get("uuid")), text_of(entry.get("cwd"))
        if uuid and uuid in self._seen:
            return
        self._seen.add(uuid)
        self.start = self.start or (cwd and _plain(cwd))
        match entry:
            case {"requestSessionId": str(parent), "sessionId": own} if parent != own:
                self.moments.clear()  # A fork opens with a copy of its parent's history.
            case {"type": "system", "subtype": "compact_boundary"}:
                self.moments.append(Compaction(_agent(entry)))
            case {"type": "assistant", "message": {"content": [*blocks]} as message}:
                self._read_reply(blocks, text_of(message.get("id")), _agent(entry), cwd)
            case {"type": "user", "message": {"content": content}}:
                self._read_user(entry, content, cwd)

    def _reply(self, name: str = "") -> int:
        return self._replies.setdefault(name or object(), len(self._replies) + 1)

    def _read_reply(self, blocks: list[object], name: str, agent: str, cwd: str) -> None:
        reply = self._reply(name)
        for block in blocks:
            match block:
                case {"type": "tool_use", "name": str(tool), "input": dict(given), **rest}:
                    call = _Call(ToolCall(tool, given, reply), agent, cwd)
                    self._calls[text_of(rest.get("id"))] = call
                    self.moments.append(call)

    def _read_user(self, entry: Json, content: object, cwd: str) -> None:
        for block in content if isinstance(content, list) else ():
            match block:
                case {"tool_use_id": str(id)} if id in self._calls:
                    _read_result(self._calls[id], dict(block), entry)
                    content = ""
        text = _text(content).strip()
        # No hook runs on the task that a subagent is given.
        if _agent(entry) or any(map(entry.get, _NOT_TYPED)) or text.startswith(_LOCAL):
            return
        if text.startswith("<command-message>"):
            text = " ".join(_SLASH_COMMAND.findall(text))
        if text:
            self.moments.append(_Prompt(text, self._reply(), cwd))


@lru_cache(maxsize=64)
def _plain(folder: str) -> str:
    return absolute(folder, "/")


def _agent(entry: Json) -> str:
    named = entry.get("agentId") or entry.get("agent_id") or entry.get("parent_tool_use_id")
    return text_of(named) or ("subagent" if entry.get("isSidechain") else "")


def _read_result(made: _Call, block: Json, entry: Json) -> None:
    if block.get("is_error"):
        made.call.failed, made.error = True, _text(block.get("content"))[:100]
    match entry.get("toolUseResult") or entry.get("tool_use_result"):
        case {"type": "create" | "update" as kind}:
            made.replaced = kind == "update"


def _text(content: object) -> str:
    blocks = [it for it in content if isinstance(it, dict)] if isinstance(content, list) else []
    return text_of(content) or "\n".join(text_of(block.get("text")) for block in blocks)


def _steps(
    moments: list[_Prompt | _Call | Compaction], tree: RecordedTree, start: str
) -> list[ReplayStep | Compaction]:
    steps: list[ReplayStep | Compaction] = []
    folder = start or tree.then
    for moment in moments:
        if isinstance(moment, Compaction):
            steps.append(moment)
            continue
        cwd = _plain(moment.cwd) if moment.cwd else folder
        if isinstance(moment, _Prompt):
            steps.append(ReplayStep(tree.prompt_events(moment.text, cwd), moment.reply))
        elif not moment.error.startswith("<tool_use_error>"):  # Turned down before any hook.
            steps.append(_call_step(moment, tree, cwd))
            # A stream does not say where each call ran. A subagent's shell keeps no folder.
            if not (moment.cwd or moment.agent or moment.call.failed):
                folder = tree.folder_after(moment.call.command, cwd)
    return steps


def _call_step(made: _Call, tree: RecordedTree, cwd: str) -> ReplayStep:
    try:
        events = tree.call_events(made.call, cwd, made.replaced)
    except (AttributeError, TypeError):  # An input of the wrong shape, at which a hook is silent.
        events = []
    ran = not made.call.failed or made.error.startswith("Exit code")
    return ReplayStep(events, made.call.reply, made.agent, ran, made.call.command)
