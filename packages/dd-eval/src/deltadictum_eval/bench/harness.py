"""All that the benchmarks know of a harness. To time another, add it to `HARNESSES`."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.extensions import Json
from deltadictum_eval.bench import payloads
from deltadictum_eval.bench.cases import Case, Moment
from deltadictum_hooks.install import probe
from deltadictum_hooks.install.hosts import CLAUDE_CODE, CODEX, GROK_BUILD, OPENCODE, Host
from deltadictum_hooks.install.scratch import Scratch


@frozen
class Harness:
    """`events` names the harness's event for each moment at which it runs a hook.

    `payload` is given the root, the session, the moment and, around a tool call, the case.
    """

    host: Host
    events: Mapping[Moment, str]
    payload: Callable[[Path, str, Moment, Case | None], Json]
    read_answer: Callable[[bytes], probe.Answer] = probe.read_answer

    def hook(
        self, project: Scratch, session: str, moment: Moment, case: Case | None = None
    ) -> tuple[str, bytes]:
        """The installed command, and what the harness would send it."""
        sent = self.payload(project.root, session, moment, case)
        return project.command(self.events[moment]), json.dumps(sent).encode()


_UNMARKED: dict[Moment, str] = {
    moment: event for moment, event in payloads.EVENTS.items() if moment != "after reply"
}

HARNESSES = {
    harness.host.name: harness
    for harness in [
        Harness(CLAUDE_CODE, payloads.EVENTS, payloads.claude_code),
        Harness(CODEX, _UNMARKED, payloads.codex),
        Harness(GROK_BUILD, _UNMARKED, payloads.grok_build),
        Harness(OPENCODE, dict.fromkeys(_UNMARKED, "Other"), payloads.opencode),
    ]
}
