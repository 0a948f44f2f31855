"""The memory and its parts. Each field is a key of the memory's file, and is declared only here."""

from typing import Annotated, Any, Literal

from attrs import Factory, frozen

from deltadictum_core.matching.globs import PLACEHOLDER as PLACEHOLDER
from deltadictum_core.model import values
from deltadictum_core.model.keys import NOT_IN_FILE, Key, Lenient, Read, filled, keys_of
from deltadictum_core.model.values import (
    Glob,
    Globs,
    Moment,
    Name,
    Pattern,
    SyntaxRule,
    Word,
    Words,
)

# The formats of a memory's file. DD writes the newest only where a file needs it, so that a
# teammate on an older release still reads all the others.
JAVASCRIPT_SCHEMA, BASE_SCHEMA, SCHEMA_VERSION = 8, 9, 10
TITLE_LIMIT, BODY_LIMIT, NOT_DERIVABLE_LIMIT = 200, 1500, 300
REVISIT_KINDS = ("manual", "date", "file_changed")

Kind = Literal["trap", "decision", "failed_approach", "procedure", "fact"]
Status = Literal["active", "contested", "candidate", "superseded", "archived"]
Origin = Literal["user_explicit", "model_initiated"]
EventKind = Literal["prompt", "read", "search", "edit", "write", "run", "tool", "failure"]
CheckForm = Literal["must_run", "command", "companion", "syntax", "content"]
_KINDS_SINCE_10 = {"tool", "failure"}

# The keys that give a check its form. The first form that has one of its keys wins.
FORM_KEYS: dict[CheckForm, tuple[str, ...]] = {
    "must_run": ("must_run",),
    "command": ("commands", "if_command"),
    "companion": ("also_change", "also_change_all"),
    "syntax": ("if_syntax",),
    "content": ("if_content",),
}

EventKinds = Annotated[tuple[EventKind, ...], Read(values.comma_separated)]
Title = Annotated[str, values.prose(TITLE_LIMIT)]
Message = Annotated[str, values.prose(BODY_LIMIT)]
Body = Annotated[str, values.prose(BODY_LIMIT)]
NotDerivable = Annotated[str, values.prose(NOT_DERIVABLE_LIMIT)]
RevisitKind = Annotated[str, values.open_choice(REVISIT_KINDS)]
# The keys that DD does not know, which it keeps.
Extra = Annotated[dict[str, Any], Read(values.free_table), NOT_IN_FILE]

_FILLED_IN = "DD fills this in."


@frozen
class Trigger:
    """Fires when the event's kind is in `on`, every condition matches, and no exclusion does."""

    on: Annotated[EventKinds, Key("The kinds of event that can fire this trigger.")]
    paths: Annotated[
        Globs,
        Key(
            "Globs over whole paths from the root, such as tests/**/*.py.",
            "Paths",
            "globs from the root",
            "of",
        ),
    ] = ()
    symbols: Annotated[
        Words,
        Key(
            "Whole identifiers in the text that is written, removed, searched for or run.",
            "Symbols",
            "whole identifiers",
            "involving",
        ),
    ] = ()
    commands: Annotated[
        Words,
        Key(
            "A program and some of its words, such as git push --force.",
            "Commands",
            "program, then words",
            "of",
        ),
    ] = ()
    keywords: Annotated[
        Words, Key("Phrases in a prompt or a search.", "Keywords", "phrases", "mentioning")
    ] = ()
    not_: Annotated[
        Words, Key("Phrases that cancel the trigger.", "Except phrases", phrase="unless it says")
    ] = ()
    not_paths: Annotated[
        Globs, Key("Globs for the files to leave out.", "Except paths", phrase="except")
    ] = ()
    tools: Annotated[
        Words,
        Key(
            "Tools by name: server/tool globs for MCP, or a name such as WebFetch.",
            "Tools",
            "server/tool, or a name",
            "of",
            since=10,
        ),
    ] = ()
    output: Annotated[
        Words,
        Key(
            "Phrases in the output of a call that failed.",
            "Output",
            "phrases of the error",
            "printing",
            since=10,
        ),
    ] = ()
    branches: Annotated[
        Words,
        Key(
            "Globs on the current branch, such as release/*.",
            "Branches",
            "globs",
            "on branch",
            since=10,
        ),
    ] = ()

    @property
    def entries(self) -> dict[str, tuple[str, ...]]:
        """The conditions and exclusions that it has, by their keys."""
        return {key.name: value for key, value in filled(self).items() if key.name != "on"}

    @property
    def conditions(self) -> dict[str, tuple[str, ...]]:
        """The fields that an event must match. Without any, every event of its kinds fires it."""
        return {name: value for name, value in self.entries.items() if not name.startswith("not")}

    @property
    def narrowed_by(self) -> list[str]:
        """The keys that keep it from firing at every file that its globs cover."""
        return [name for name in self.entries if name not in ("paths", "not_paths")]


@frozen
class Examples:
    violates: Annotated[tuple[str, ...], Key("Texts that are findings.")] = ()
    passes: Annotated[tuple[str, ...], Key("Texts that are not.")] = ()


@frozen
class Check:
    """A test of a file's text or syntax, of a command, or of what must change or run with it."""

    say: Annotated[Message, Key("The message of a finding.", "Message", "what a finding says")]
    on: Annotated[
        EventKinds, Key("edit and write for a check on files; run for one on commands.")
    ] = ()
    paths: Annotated[
        Globs, Key("Globs for the files that the check judges.", "Files to judge", "globs")
    ] = ()
    not_paths: Annotated[Globs, Key("Globs for the files to leave out.", "Files to leave out")] = ()
    if_content: Annotated[
        Pattern | None,
        Key(
            "A regular expression. Each match in a file is a finding.",
            "If content matches",
            "a pattern",
        ),
    ] = None
    unless_content: Annotated[
        Pattern | None,
        Key("A regular expression that excuses any file it matches.", "Unless content matches"),
    ] = None
    if_syntax: Annotated[
        SyntaxRule | None,
        Key(
            "An ast-grep pattern, or a rule as a table. Each match in a file is a finding.",
            "If syntax matches",
            "ast-grep pattern, or rule as JSON",
            since=10,
        ),
    ] = None
    language: Annotated[
        Word | None,
        Key(
            "The language of if_syntax, if a file's name does not tell it.",
            "Language",
            "if file names do not tell",
            since=10,
        ),
    ] = None
    commands: Annotated[
        Words,
        Key(
            "Commands that are findings. Each simple command of a line is judged on its own.",
            "Forbidden commands",
            "program, then words",
            since=10,
        ),
    ] = ()
    unless_commands: Annotated[
        Words,
        Key(
            "Commands that excuse the simple command they match, such as uv run.",
            "Unless run as",
            "such as uv run",
            since=10,
        ),
    ] = ()
    if_command: Annotated[
        Pattern | None,
        Key(
            "A regular expression. A match anywhere in a command line is a finding.",
            "If command matches",
        ),
    ] = None
    unless_command: Annotated[
        Pattern | None,
        Key("A regular expression that excuses any command it matches.", "Unless command matches"),
    ] = None
    also_change: Annotated[
        Globs,
        Key(
            "Globs for files of which one must change whenever those in paths do.",
            "One of these must change",
            "globs",
        ),
    ] = ()
    also_change_all: Annotated[
        Globs,
        Key(
            "Globs that must each cover a changed file. <name> is the same text as in paths.",
            "All of these must change",
            "globs, <name>",
            since=10,
        ),
    ] = ()
    new_files: Annotated[
        bool,
        Key(
            "Ask for the companions only when a file is added.",
            "Only when a file is added",
            since=10,
        ),
    ] = False
    must_run: Annotated[
        Words,
        Key(
            "Commands that must all have passed since the last change to paths.",
            "Must have passed",
            "commands",
            since=10,
        ),
    ] = ()
    before: Annotated[
        Words,
        Key(
            "The commands or tools at which must_run is judged. Without it, at the turn's end.",
            "Before",
            "commands or tools",
            since=10,
        ),
    ] = ()
    branches: Annotated[
        Words,
        Key(
            "Globs on the current branch. On any other, the check is silent.",
            "Only on branches",
            "globs",
            since=10,
        ),
    ] = ()
    when: Annotated[
        Literal["turn", "edit", "run"] | None,
        Key("When an agent hears of a finding: at the turn's end, or at the call.", "When"),
    ] = None
    severity: Annotated[Literal["warning", "error"], Key("How grave a finding is.", "Severity")] = (
        "warning"
    )
    examples: Annotated[
        Examples, Key("Texts that must behave as named, or the check is left out.")
    ] = Examples()
    # Patterns read from a schema-8 file keep JavaScript's meaning, also once it becomes TOML.
    dialect: Annotated[Literal["python", "javascript"], Key("The syntax of the patterns.")] = (
        "python"
    )

    @property
    def has_placeholder(self) -> bool:
        return self.form == "companion" and any(PLACEHOLDER in glob for glob in self.paths)

    @property
    def form(self) -> CheckForm:
        """What it tests. A companion check may also have `if_content`, to pick the changes."""
        return form_of({key.name: value for key, value in filled(self).items()}) or "content"


def form_of(check: dict[str, Any]) -> CheckForm | None:
    """The form of the check that has these keys."""
    given = {name for name, value in check.items() if value not in (None, [], ())}
    return next((form for form, names in FORM_KEYS.items() if given.intersection(names)), None)


@frozen
class Evidence:
    """Why a memory is believed. With `lines`, `sha256` and `size` describe the cited text."""

    type: Annotated[
        Literal["file", "observation", "correction", "note"], Key("What sort of evidence this is.")
    ]
    summary: Annotated[str, Key("What it shows.")] = ""
    path: Annotated[Glob | None, Key("The cited file, from the project's root.")] = None
    lines: Annotated[values.Lines | None, Key("The first and last cited line, counted from 1.")] = (
        None
    )
    sha256: Annotated[str | None, Key(f"The hash of the cited text. {_FILLED_IN}")] = None
    size: Annotated[int | None, Key(f"The size of the cited text. {_FILLED_IN}")] = None
    ref: Annotated[str | None, Key("The recorded observation or correction.")] = None
    extra: Extra = Factory(dict)


@frozen
class Revisit:
    """A reason to look at a memory again: `manual`, `date`, `file_changed` or a foreign kind."""

    kind: Annotated[RevisitKind, Key("manual, date or file_changed.")]
    description: Annotated[str, Key("What to look at.")] = ""
    date: Annotated[Moment | None, Key("The day it comes due, as YYYY-MM-DD.")] = None
    path: Annotated[Glob | None, Key("The file whose change makes it due.")] = None
    sha256: Annotated[str | None, Key(f"The hash of that file. {_FILLED_IN}")] = None
    extra: Extra = Factory(dict)


@frozen
class Mark(Lenient):
    """One decision about a memory: who took it (`person`, `dd` or `agent`), when and why."""

    by: str = ""
    at: str = ""
    why: str = ""
    # Of an archiving: the status before it, and when a person agreed with an agent's.
    was: str = ""
    agreed: str = ""
    # Of a dispute: "revised" if a person's next edit ends it.
    until: str = ""
    extra: Extra = Factory(dict)


@frozen
class Request(Lenient):
    """What an agent asks a person to do with a memory."""

    request: str = ""
    why: str = ""
    at: str = ""
    extra: Extra = Factory(dict)


@frozen
class ImportRecord(Lenient):
    """What an imported memory remembers of its rule file.

    `section` is shared by a memory and its revisions, of which the last has the top `version`.
    `text` hashes the body as imported, and `digest` its title and triggers too. `head` keeps
    the front matter of a file that was `moved`. A section that is `gone` has been dealt with.
    `adopted` is set where `adopt` chose the triggers.
    `position` orders the sections of one file in a delivery.
    """

    source: str = ""
    section: str = ""
    heading: str = ""
    text: str = ""
    digest: str = ""
    version: int = 1
    moved: bool = False
    gone: bool = False
    adopted: bool = False
    head: str = ""
    position: int = 0
    extra: Extra = Factory(dict)


@frozen
class LearnRecord(Lenient):
    """The id of the `lesson` of `learn` that a memory was made from, and its `source`."""

    source: str = ""
    lesson: str = ""
    extra: Extra = Factory(dict)


@frozen
class Review(Lenient):
    """DD's record of who decided what. Other tools write here too, so nothing in it is refused."""

    accepted: Mark | None = None
    reviewed: Mark | None = None
    disputed: Mark | None = None
    rejected: Mark | None = None
    archived: Mark | None = None
    # Why DD did not accept a candidate.
    issues: tuple[str, ...] = ()
    requests: tuple[Request, ...] = ()
    # The topics of memories that read much the same, and that a person kept beside this one.
    kept_beside: tuple[str, ...] = ()
    imported: ImportRecord | None = None
    learned: LearnRecord | None = None
    # Whether the memory is from before the limits on its text.
    migrated: bool = False
    extra: Extra = Factory(dict)

    @property
    def marks(self) -> dict[str, Mark]:
        return {key.name: value for key, value in filled(self).items() if isinstance(value, Mark)}


@frozen
class Memory:
    """One piece of knowledge, and the actions at which an agent should hear of it."""

    id: Annotated[
        Name, Key("Unique in the project. The default is the file's name without its extension.")
    ]
    topic: Annotated[values.Topic, Key("2 to 4 lower-case segments, such as testing/close-stores.")]
    kind: Annotated[Kind, Key("What sort of knowledge this is.")]
    title: Annotated[Title, Key("The point in one line.")]
    body: Annotated[Body, Key("What the agent should know.")]
    not_derivable: Annotated[NotDerivable, Key("Why reading the code would not teach this.")]
    triggers: Annotated[
        tuple[Trigger, ...],
        Key("The actions at which the memory arrives. Any one of them fires it."),
    ]
    hold: Annotated[
        bool, Key("Deny the first matching call, so that the agent reads this before it acts.")
    ] = False
    check: Annotated[
        Check | None, Key("A test of files or commands, which finds the mistake itself.")
    ] = None
    evidence: Annotated[tuple[Evidence, ...], Key("Why the memory is believed.")] = ()
    status: Annotated[Status, Key("Only active and contested memories are delivered.")] = "active"
    origin: Annotated[Origin, Key("Whether a person or a model proposed it.")] = "user_explicit"
    replaces: Annotated[Name | None, Key("The id of the memory that this one revises.")] = None
    revisit_when: Annotated[
        tuple[Revisit, ...], Key("Reasons to put the memory in the review queue.")
    ] = ()
    review: Annotated[Review, Key(f"Who accepted, disputed or reviewed it. {_FILLED_IN}")] = (
        Review()
    )
    project_id: Annotated[Name | None, Key("The project that a schema-8 memory came from.")] = None
    created: Annotated[Moment | None, Key(f"An ISO 8601 time. {_FILLED_IN}")] = None
    updated: Annotated[Moment | None, Key(f"An ISO 8601 time. {_FILLED_IN}")] = None

    @property
    def schema_version(self) -> int:
        """The oldest format that can say all of this memory."""
        versions = [BASE_SCHEMA]
        for part in filter(None, (*self.triggers, self.check)):
            versions += [key.since for key in filled(part)]
        has_new_kind = any(_KINDS_SINCE_10.intersection(each.on) for each in self.triggers)
        if has_new_kind or (self.check and self.check.has_placeholder):
            versions.append(10)
        return max(versions)

    @property
    def reviewed(self) -> bool:
        """Whether a person wrote this memory, accepted it, or marked it reviewed since."""
        if self.review.reviewed or self.review.extra.get("reviewed"):
            return True
        accepted = self.review.accepted or Mark()
        if accepted.by or "by" in accepted.extra:
            return accepted.by == "person"
        return self.origin == "user_explicit"


def glob_keys(cls: type) -> list[Key]:
    """The keys of a trigger or a check that hold globs over files."""
    return [key for key in keys_of(cls).values() if key.is_list and key.item == Glob]
