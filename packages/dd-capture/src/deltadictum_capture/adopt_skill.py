"""The text of `/dd-adopt`, in which the user's agent improves on what `adopt` found."""

from deltadictum_core.api.extensions import COMMAND_PLACEHOLDER as DD
from deltadictum_core.api.extensions import INBOX_PLACEHOLDER as INBOX

BODY = f"""
DD has a first pass at turning this project's guides into memories that arrive when they apply.
It reads words and no meaning. Improve on it. All that you propose waits for the user.

1. Run `{DD} adopt`, adding the user's file if they named one. It stores candidates and cuts
   nothing. Each memory shows its line in the guide, its topic, its triggers, and in how many
   past sessions or commits it would have arrived. Read the guide itself beside the report.
2. For each memory, ask: what would an agent do just before it broke this rule? Propose a change if
   - that action would not fire it. This matters most: a rule that does not arrive is lost.
   - it is long, and arrives in over a quarter of the sessions where few of them need it.
   - the code says the same, as with a list of files or functions. Read the code to be sure.
   - a pattern could tell when it is broken. Then add a check.
3. For each piece that stays in the guide, ask the same. Leave it if any task could break it.

Write one file for each proposal, `{INBOX}/<name>.json`, with only the keys that change.
`triggers` replaces them all, and the report shortens long ones: see `{DD} show TOPIC`.

```json
{{"improves": "rules/claude/clocks",
 "triggers": [{{"on": ["edit", "write"], "paths": ["src/**"], "symbols": ["datetime.now"]}}],
 "not_derivable": "Tests pass either way; only servers outside UTC show it.",
 "check": {{"paths": ["src/**/*.py"], "if_content": "datetime\\\\.now\\\\(\\\\)",
   "say": "Use clock.now().",
   "examples": {{"violates": "datetime.now()", "passes": "clock.now()"}}}}}}
```

For text that stays, name its lines. DD copies them, so that `--slim` can cut them. Take whole
paragraphs and list items, with the line that introduces a list, and at most 1,500 characters:
divide a longer section among several files.

```json
{{"adopts": "CLAUDE.md:40-44", "topic": "logging/no-user-content", "title": "Log no user content",
 "not_derivable": "The logs leave the machine.",
 "triggers": [{{"on": ["edit", "write"], "symbols": ["log.info"]}}]}}
```

To drop a live memory, write `{{"request": "archive", "target": "<topic>", "why": "..."}}`.
For a candidate, tell the user to `reject` it and to delete its lines from the guide.
Change a `body` only to take out what the code says. `--slim` loses no word, so it then leaves that
piece in the guide: tell the user to delete it there.

| To arrive | Trigger |
| --- | --- |
| at a file, before it is changed | `"on": ["read", "edit", "write"], "paths": ["db/**"]` |
| when code uses a name | `"on": ["edit", "write"], "symbols": ["os.Getwd"]` |
| at a command | `"on": ["run"], "commands": ["git push --force"]` |
| with an error | `"on": ["failure"], "output": ["a fixed phrase of it"]` |
| at an MCP tool | `"on": ["tool"], "tools": ["server/tool"]` |
| with a request | `"on": ["prompt"], "keywords": ["release notes"]` |

Within a trigger all fields must match, and any entry of a field will do. A memory is read after
its call has run, unless it has `"hold": true`. That costs a turn, so keep it for what cannot be
undone. A check may also be `{{"commands": ["pytest"], "unless_commands": ["uv run"]}}`, with `say`
and `examples`, or `{{"paths": ["src/**"], "must_run": ["make lint"], "before": ["git commit"]}}`,
with `say`.

DD answers each file with how often it would have arrived. To try again, write the file again.

4. Tell the user what you changed and why, most important first, and give them the commands:
   `{DD} review` and `accept TOPIC`, or `{DD} adopt --accept --slim` to take the candidates and
   cut the guide. Run neither yourself, and leave the guide and `.dd/memories/` alone.
"""
