"""`deltadictum demo`, which plays scenes through the installed hook command."""

import json
import textwrap
from collections.abc import Iterator, Sequence

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.adopting import adopt
from deltadictum_core.api.output import examples, json_option, require_git
from deltadictum_core.api.system import DDError
from deltadictum_hooks.demo.guide_scene import ADOPTING, GUIDE
from deltadictum_hooks.demo.scenes import SCENES, Scene, SceneStep
from deltadictum_hooks.install.hosts import CLAUDE_CODE
from deltadictum_hooks.install.probe import HookOutput
from deltadictum_hooks.install.scratch import Scratch, scratch_project

_WIDTH = 100


def play(scenes: Sequence[Scene]) -> Iterator[tuple[Scene, SceneStep, HookOutput]]:
    files = {name: text for scene in scenes for name, text in scene.files.items()}
    steps = [(scene, step) for scene in scenes for step in scene.steps]
    with scratch_project(files) as project:
        for number, (scene, step) in enumerate(steps):
            yield scene, step, _play_step(project, step, f"toolu_{number}")


def _play_adopting() -> tuple[str, list[tuple[SceneStep, HookOutput]]]:
    """The guide once it is adopted and cut, and the steps of the session that follows."""
    with scratch_project({**ADOPTING.files, ".dd/config.json": "{}"}) as project:
        adopt(project.root, accept=True, slim=True)
        steps = enumerate(ADOPTING.steps)
        played = [(step, _play_step(project, step, f"toolu_{number}")) for number, step in steps]
        return (project.root / GUIDE).read_text("utf-8"), played


def _play_step(project: Scratch, step: SceneStep, call_id: str) -> HookOutput:
    folder = json.dumps(str(project.root))[1:-1]
    fields = json.loads(json.dumps(step.fields).replace("$PROJECT", folder))
    if step.event == "PostToolUse":
        project.write(step.writes)
    answer = project.call("demo", step.event, tool_use_id=call_id, **fields)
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
        played = [*play(SCENES), *((ADOPTING, *each) for each in _play_adopting()[1])]
        rows = [{"scene": it.title, "action": at.action} | asdict(said) for it, at, said in played]
        output.print_json(rows)
        return
    output.say("A scripted agent works in a throwaway project. DD's real hook answers each step.")
    for scene, step, said in play(SCENES):
        if step is scene.steps[0]:
            output.say()
            output.say((f"{SCENES.index(scene) + 1}. {scene.title}", "bold"))
        _show(step, said)
    _show_adopting()
    output.say()
    steps = ["deltadictum init", "deltadictum adopt", CLAUDE_CODE.install_line()]
    output.next_step("In your own project", " && ".join(steps))


def _show_adopting() -> None:
    slimmed, played = _play_adopting()
    output.say()
    output.say((f"{len(SCENES) + 1}. {ADOPTING.title}", "bold"))
    _quote(f"{GUIDE}, which every session loads:", ADOPTING.files[GUIDE], "blue")
    output.say(("  $ deltadictum adopt --accept --slim", "cyan"))
    _quote(f"{GUIDE} now:", slimmed, "blue")
    for step, said in played:
        _show(step, said)


def _show(step: SceneStep, said: HookOutput) -> None:
    output.say((f"  > {step.action}", "cyan"))
    _quote("The agent receives:", said.for_agent, "green")
    _quote("Only you see:", said.for_person, "yellow")
    silence = "DD says nothing." if step.audience == "nobody" else ""
    if remark := f"{silence} {step.remark}".strip():
        output.say((f"    {remark}", "dim"))


def _quote(heading: str, text: str, colour: str) -> None:
    if text:
        output.say((f"    {heading}", "dim"))
    width = max(min(output.console().width, _WIDTH) - 6, 20)
    for line in text.splitlines():
        for row in textwrap.wrap(line, width, break_on_hyphens=False):
            output.say((f"    {output.symbol('│', '|')} ", colour), row)
