"""What a scene of the demo is made of."""

from collections.abc import Mapping
from typing import Literal

from attrs import Factory, frozen


@frozen
class Step:
    """One hook call. `$PROJECT` in `fields` is the project's folder.

    The demo fails unless the hook speaks to the `audience`, so a `remark` cannot turn untrue.
    `writes` are the files that the call leaves behind. They are there for the hook after it.
    """

    action: str
    event: str
    fields: Mapping[str, object]
    audience: Literal["agent", "person", "nobody"]
    remark: str = ""
    writes: Mapping[str, str] = Factory(dict)


@frozen
class Scene:
    """Every scene's `files` are in the project from the start, and all share one session."""

    title: str
    steps: tuple[Step, ...]
    files: Mapping[str, str] = Factory(dict)


def tool(name: str, **arguments: str) -> dict[str, object]:
    return {"tool_name": name, "tool_input": arguments}
