"""`deltadictum demo`."""

import textwrap
from itertools import groupby

import click
from attrs import asdict

from deltadictum_core.api import output
from deltadictum_core.api.output import examples, json_option, require_git
from deltadictum_hooks.demo.play import Played, play
from deltadictum_hooks.demo.scenes import SCENES
from deltadictum_hooks.install.hosts import CLAUDE_CODE

_WIDTH = 100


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


def _as_data(played: Played) -> dict[str, str]:
    return {"scene": played.scene.title, "action": played.step.action} | asdict(played.answer)


def _show(played: Played) -> None:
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
