"""`deltadictum demo`, which plays scenes through the installed hook command."""

import json
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

import click
from attrs import asdict, frozen

from deltadictum_core.api import output
from deltadictum_core.api.output import examples, json_option, require_git
from deltadictum_core.api.system import DDError
from deltadictum_hooks.demo.scenes import SCENES, Scene, SceneStep
from deltadictum_hooks.install.hosts import CLAUDE_CODE
from deltadictum_hooks.install.probe import HookOutput
from deltadictum_hooks.install.scratch import Scratch, scratch_project

_WIDTH = 100


@frozen
class PlayedStep:
    scene: Scene
    step: SceneStep
    answer: HookOutput


def play(scenes: Sequence[Scene]) -> Iterator[PlayedStep]:
    files = {name: text for scene in scenes for name, text in scene.files.items()}
    steps = [(scene, step) for scene in scenes for step in scene.steps]
    with scratch_project(files) as project:
        for number, (scene, step) in enumerate(steps):
            yield PlayedStep(scene, step, _play_step(project, step, f"toolu_{number}"))


def _play_step(project: Scratch, step: SceneStep, call_id: str) -> HookOutput:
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


@click.command("demo", epilog=examples("demo"))
@json_option
def demo_command(as_json: bool) -> None:
    """Play a short agent turn in a throwaway project, and print what the agent receives."""
    require_git()
    if as_json:
        output.print_json([_as_data(played) for played in play(SCENES)])
        return
    output.say("A scripted agent works in a throwaway project. DD's real hook answers each step.")
    scenes = groupby(play(SCENES), lambda played: played.scene.title)
    for number, (title, steps) in enumerate(scenes, 1):
        output.say()
        output.say((f"{number}. {title}", "bold"))
        for played in steps:
            _show(played)
    output.say()
    output.next_step("In your own project", f"deltadictum init && {CLAUDE_CODE.install_line()}")


def _as_data(played: PlayedStep) -> dict[str, str]:
    return {"scene": played.scene.title, "action": played.step.action} | asdict(played.answer)


def _show(played: PlayedStep) -> None:
    output.say((f"  > {played.step.action}", "cyan"))
    _quote("The agent receives:", played.answer.for_agent, "green")
    _quote("Only you see:", played.answer.for_person, "yellow")
    silence = "DD says nothing." if played.step.audience == "nobody" else ""
    if remark := f"{silence} {played.step.remark}".strip():
        output.say((f"    {remark}", "dim"))


def _quote(heading: str, text: str, colour: str) -> None:
    if text:
        output.say((f"    {heading}", "dim"))
    width = max(min(output.console().width, _WIDTH) - 6, 20)
    for line in text.splitlines():
        for row in textwrap.wrap(line, width, break_on_hyphens=False):
            output.say((f"    {output.symbol('│', '|')} ", colour), row)
