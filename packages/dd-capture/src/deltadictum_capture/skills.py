"""The skills that `install` writes."""

import json

from deltadictum_core.api.extensions import COMMAND_PLACEHOLDER as DD
from deltadictum_core.api.extensions import INBOX_PLACEHOLDER as INBOX
from deltadictum_core.api.extensions import Skill

_EXAMPLE = {
    "topic": "testing/close-stores",
    "kind": "trap",
    "title": "Close stores in tests",
    "body": "A test that calls open_store must close it, or the run hangs on Windows.",
    "not_derivable": "Only a hung CI run shows it.",
    "triggers": [{"on": ["read", "edit", "write"], "paths": ["tests/test_store*.py"]}],
    "evidence": [{"type": "file", "path": "tests/test_store.py", "summary": "The test that hung"}],
}

_SAVE = f"""
Save what the user names, or else what this session taught that the code would not have.
Saving nothing is right when there is no such thing.

1. Look for it first: `{DD} recall WORDS`. To revise a memory, use its topic.
2. Write `{INBOX}/<name>.json`, one memory a file. That `.dd/` is at the project's root, and
   exists already:

```json
{json.dumps(_EXAMPLE)}
```

- `kind` is trap, decision, failed_approach, procedure or fact.
- Name a path, identifier, command or figure of this project, and never a secret.
- A trigger is the action at which the memory is needed. `on` takes read, search, edit, write, run
  and prompt; narrow it with `paths`, `symbols`, `commands` or `keywords`.
- To arrive with an error, use `{{"on": ["failure"], "output": ["a fixed phrase of the error"]}}`.
  For an MCP tool, use `{{"on": ["tool"], "tools": ["server/tool"]}}`.
- To have a memory looked at, write `{{"request": "archive", "target": "<topic>", "why": "..."}}`
  instead, or "revise" or "dispute".

3. DD answers after the write: stored as active, stored as a candidate, or rejected. Correct a
   rejected file if it is worth keeping, and tell the user the result.

Leave `.dd/memories/` alone.
"""

_RECALL = f"""
Run `{DD} recall WORDS` with the key words of the user's question, or of the task at hand.
`{DD} show TOPIC` prints a memory in full.
`{DD} explain --edit PATH` shows what applies to a file.

Tell the user what applies, and say so if nothing does. A memory is advice: the user's explicit
request wins.
"""

_REVIEW = f"""
Run `{DD} review` to list what waits for a person.
Read each with `{DD} show TOPIC`, and compare it with the code that it cites.
Tell the user briefly whether it is true, whether the code already teaches it, and whether its
triggers are narrow. Recommend a decision.

The decision is the user's, and one that you run stays unreviewed. So give them the commands:

- `{DD} accept TOPIC` or `reject TOPIC`, for a candidate
- `review TOPIC` to mark a memory as read, with `--grant` or `--dismiss` for a request
- `archive TOPIC` to stop delivering one
"""

SKILLS = [
    Skill("dd-save", "Save a lesson about this project for later agents.", _SAVE),
    Skill("dd-recall", "Search this project's saved knowledge.", _RECALL),
    Skill("dd-review", "Go through the memories that wait for review.", _REVIEW),
]
