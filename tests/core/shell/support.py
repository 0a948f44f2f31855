import json
from pathlib import Path

from deltadictum_core.shell.listed_tree import ListedTree
from deltadictum_core.shell.reader import read_command

CASES = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))
TREE = ListedTree("/p", CASES["tree"])


def events_of(command):
    return read_command(command, "/p", TREE)


def summary(command):
    """The events as sorted words: `kind:path`, or `run`."""
    words = [f"{e.kind}:{e.path.removeprefix('/p/')}".rstrip(":") for e in events_of(command)]
    return sorted(set(words))
