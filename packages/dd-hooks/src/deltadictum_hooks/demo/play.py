"""Playing scenes through the installed hook command."""

import json
from collections.abc import Iterator, Sequence

from attrs import frozen

from deltadictum_core.api.system import DDError
from deltadictum_hooks.demo.script import Scene, Step
from deltadictum_hooks.install.probe import Answer
from deltadictum_hooks.install.scratch import Scratch, scratch_project


@frozen
class Played:
    scene: Scene
    step: Step
    answer: Answer


def play(scenes: Sequence[Scene]) -> Iterator[Played]:
    files = {name: text for scene in scenes for name, text in scene.files.items()}
    steps = [(scene, step) for scene in scenes for step in scene.steps]
    with scratch_project(files) as project:
        for number, (scene, step) in enumerate(steps):
            yield Played(scene, step, _play_step(project, step, f"toolu_{number}"))


def _play_step(project: Scratch, step: Step, call_id: str) -> Answer:
    folder = json.dumps(str(project.root))[1:-1]
    fields = json.loads(json.dumps(step.fields).replace("$PROJECT", folder))
    if "tool_name" in fields:
        fields["tool_use_id"] = call_id
    if step.event == "PostToolUse":
        project.write(step.writes)
    answer = project.call("demo", step.event, **fields)
    audience = "agent" if answer.for_agent else "person" if answer.for_person else "nobody"
    if audience != step.audience:
        log = project.root / ".dd/local/hook.log"
        logged = log.read_text("utf-8")[-300:] if log.exists() else "no failure"
        raise DDError(
            f'At "{step.action}" the hook spoke to {audience}, not {step.audience}, and logged '
            f"{logged.strip()}. Install DD again; if this stays, please report it."
        )
    if step.event != "PostToolUse":
        project.write(step.writes)
    return answer
