"""The memory and its parts. These classes know nothing of files."""

from typing import Any, Literal

from attrs import Factory, frozen

SCHEMA_VERSION = 9

Kind = Literal["trap", "decision", "failed_approach", "procedure", "fact"]
Status = Literal["active", "contested", "candidate", "superseded", "archived"]
Origin = Literal["user_explicit", "model_initiated"]
EventKind = Literal["prompt", "read", "search", "edit", "write", "run"]


@frozen
class Trigger:
    """A clause: it fires when the event's kind is in `on` and every field it has matches."""

    on: tuple[EventKind, ...]
    paths: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    not_: tuple[str, ...] = ()
    not_paths: tuple[str, ...] = ()


@frozen
class Examples:
    violates: tuple[str, ...] = ()
    passes: tuple[str, ...] = ()


@frozen
class Check:
    """A declarative test of file content, of a command, or of what changes together."""

    say: str
    on: tuple[EventKind, ...] = ()
    paths: tuple[str, ...] = ()
    not_paths: tuple[str, ...] = ()
    if_content: str | None = None
    unless_content: str | None = None
    if_command: str | None = None
    unless_command: str | None = None
    also_change: tuple[str, ...] = ()
    when: Literal["turn", "edit", "run"] | None = None
    severity: Literal["warning", "error"] = "warning"
    examples: Examples = Examples()
    # Patterns read from a schema-8 file keep JavaScript's meaning, also once it becomes TOML.
    dialect: Literal["python", "javascript"] = "python"


@frozen
class Evidence:
    """Why a memory is believed. With `lines`, `sha256` and `size` describe the cited text."""

    type: Literal["file", "observation", "correction", "note"]
    summary: str = ""
    path: str | None = None
    lines: tuple[int, int] | None = None
    sha256: str | None = None
    size: int | None = None
    ref: str | None = None
    extra: dict[str, Any] = Factory(dict)


@frozen
class Revisit:
    """A reason to look at a memory again: `manual`, `date`, `file_changed` or a foreign kind."""

    kind: str
    description: str = ""
    date: str | None = None
    path: str | None = None
    sha256: str | None = None
    extra: dict[str, Any] = Factory(dict)


@frozen
class Memory:
    """One piece of knowledge, and the actions at which an agent should hear of it."""

    id: str
    topic: str
    kind: Kind
    title: str
    body: str
    not_derivable: str
    triggers: tuple[Trigger, ...]
    hold: bool = False
    check: Check | None = None
    evidence: tuple[Evidence, ...] = ()
    status: Status = "active"
    origin: Origin = "user_explicit"
    replaces: str | None = None
    revisit_when: tuple[Revisit, ...] = ()
    review: dict[str, Any] = Factory(dict)
    project_id: str | None = None
    created: str | None = None
    updated: str | None = None

    @property
    def reviewed(self) -> bool:
        """Whether a person wrote this memory, accepted it, or marked it reviewed since."""
        if self.review.get("reviewed"):
            return True
        accepted = self.review.get("accepted")
        if isinstance(accepted, dict) and "by" in accepted:
            return bool(accepted["by"] == "person")
        return self.origin == "user_explicit"
