"""`python -m deltadictum_capture.ui.bench`: how long pages take with a large store."""

import itertools
import os
import random
import re
import statistics
import string
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import click

from deltadictum_core.api import footprint
from deltadictum_core.api.git import run_git
from deltadictum_core.api.local import Session
from deltadictum_core.api.model import from_data, to_toml
from deltadictum_core.api.store import with_hashes

TARGET_MS = 300
_FILES, _SESSIONS, _WORDS = 1000, 50, 6000


def _file(number: int) -> str:
    return f"src/part{number % 100}/file{number % _FILES}.py"


def _write_project(root: Path, memories: int) -> str:
    """A tenth of the memories are candidates and a third cite a file. Returns a common word."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=7)) for _ in range(_WORDS)]
    # As in prose, a few words are in nearly every memory.
    weights = list(itertools.accumulate(1 / rank for rank in range(1, _WORDS + 1)))

    def prose(length: int) -> str:
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    for number in range(_FILES):
        (root / _file(number)).parent.mkdir(parents=True, exist_ok=True)
        (root / _file(number)).write_text(f"value = {number}\n" * 40, "utf-8")
    (root / ".dd/memories").mkdir(parents=True)
    for number in range(memories):
        keys = {"topic": f"part{number % 100}/note-{number}", "kind": "trap", "title": prose(6)}
        data = keys | {
            "body": prose(35),
            "not_derivable": prose(8),
            "status": "active" if number % 10 else "candidate",
            "triggers": [{"on": ["read", "edit"], "paths": [_file(number)]}],
            "evidence": [{"type": "file", "path": _file(number), "lines": [3, 9]}][number % 3 :],
        }
        memory = with_hashes(root, from_data(data, f"m{number}"), None, strict=True)
        (root / f".dd/memories/m{number}.toml").write_text(to_toml(memory), "utf-8")
    run_git(root, "init", "-q")
    for number in range(_SESSIONS):
        session = Session(root.as_posix(), f"session-{number}")
        read = [chance.randrange(memories) for _ in range(40)]
        calls = [{"type": "call", "events": [{"kind": "read", "path": _file(n)}]} for n in read]
        footprint.append(session, calls)
        session.record([{"type": "delivery", "id": f"m{n}", "tokens": 70} for n in read])
    return words[0]


def _milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def _scan(root: Path) -> None:
    for found in os.scandir(root / ".dd/memories"):
        found.stat()


def _measure(root: Path, address: str, word: str, runs: int) -> bool:
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )

    def request(path: str, form: dict[str, str] | None = None) -> str:
        body = urlencode(form).encode() if form else None
        with browser.open(address.partition("/?")[0] + path, body) as response:
            return str(response.read().decode())

    click.echo(f"first page {_milliseconds(lambda: browser.open(address).read()):,.0f} ms")
    pages = ["/", "/memories", "/memories?page=100", f"/memories?q={word}&kind=trap"]
    pages += ["/queue/candidates", "/memory/m3", "/edit/m3"]
    click.echo(f"{'page':34}{'median':>10}{'slowest':>10}  against listing the folder")
    medians: list[float] = []
    for path in pages:
        request(path)
        pairs = [
            (_milliseconds(partial(request, path)), _milliseconds(partial(_scan, root)))
            for _ in range(runs)
        ]
        median, scan = map(statistics.median, zip(*pairs, strict=True))
        medians.append(median)
        click.echo(f"{path:34}{median:7.0f} ms{max(pairs)[0]:7.0f} ms  {median / scan:.1f} x")
    buttons = re.findall(r'value="(accept \S+)"', request("/queue/candidates"))[:5]
    forms = [{"do": button, "back": "/queue/candidates"} for button in buttons]
    accepting = statistics.median(_milliseconds(partial(request, "/change", f)) for f in forms)
    click.echo(f"accepting one, with the next page {accepting:,.0f} ms")
    return max(medians) < TARGET_MS


@click.command()
@click.option("--memories", default=10_000, type=click.IntRange(10), show_default=True)
@click.option("--runs", default=15, type=click.IntRange(1), show_default=True)
def main(memories: int, runs: int) -> None:
    """Time the review UI over HTTP. Exits 1 if a page's median is 300 ms or more."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        word = _write_project(root, memories)
        click.echo(f"{memories:,} memories, {_FILES:,} files, {_SESSIONS} sessions")
        argv = [sys.executable, "-m", "deltadictum_core", "ui", "--port", "0", "--no-browser"]
        with subprocess.Popen(argv, cwd=root, stdout=subprocess.PIPE, encoding="utf-8") as server:
            try:
                assert server.stdout is not None
                met = _measure(root, server.stdout.readline().strip(), word, runs)
            finally:
                server.terminate()
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
