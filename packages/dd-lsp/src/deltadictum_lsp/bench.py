"""The time from an edit to its diagnostics, and the server's memory over many edits.

Run `python -m deltadictum_lsp.bench`. It exits 1 if a target is missed.
"""

import asyncio
import mmap
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
from attrs import frozen
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from deltadictum_core.api.git import run_git
from deltadictum_core.api.model import from_data, to_toml

_FILE = "src/app/main.py"
_P95_MS, _MEGABYTES, _GROWTH_MEGABYTES = 50, 120, 2
# Of every 1,000 memories, 100 have a check on the file, and 20 of those find something in it.
_CHECK_EVERY, _FIRING_EVERY = 10, 50


@frozen
class Sample:
    milliseconds: list[float]
    findings: int
    warm_megabytes: float
    last_megabytes: float


def _memory(number: int) -> str:
    trigger = {"on": ["edit"], "paths": [f"src/part{number}/**"]}
    data: dict[str, object] = {
        "topic": f"bench/memory-{number}",
        "kind": "trap",
        "title": f"Memory {number}",
        "body": "What an agent should know before it changes this part. " * 6,
        "not_derivable": "Only production shows it.",
        "triggers": [trigger, {"on": ["edit", "write"], "symbols": [f"legacy_{number}"]}],
    }
    if number % _CHECK_EVERY == 0:
        data["check"] = {
            "paths": ["src/**/*.py"],
            "if_content": rf"\blegacy_{number}\(",
            "say": "Call its successor.",
            "examples": {"violates": f"legacy_{number}()", "passes": "modern()"},
        }
    return to_toml(from_data(data, f"memory-{number}"))


def _make_project(root: Path, memories: int, lines: int) -> list[str]:
    source = [f"value_{n} = compute(value_{n - 1}, 'é{n}')  # a step" for n in range(lines)]
    firing = range(0, memories, _FIRING_EVERY)
    for place, line in enumerate(range(0, lines, 50)):
        source[line] = f"old_{line} = legacy_{firing[place % len(firing)]}()"
    files = {f".dd/memories/memory-{n}.toml": _memory(n) for n in range(memories)}
    for name, text in (files | {_FILE: "\n".join(source)}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")
    author = ("-c", "user.name=bench", "-c", "user.email=bench@example.invalid")
    commit = (*author, "commit", "--no-gpg-sign", "--no-verify", "-m", "Start")
    for arguments in (("init",), ("add", "."), commit):
        if run_git(root, *arguments) is None:
            raise click.ClickException("The benchmark needs git.")
    return source


def _megabytes(pid: int) -> float:
    if not Path("/proc").is_dir():
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6
    pages = Path(f"/proc/{pid}/statm").read_text("ascii").split()[1]
    return int(pages) * mmap.PAGESIZE / 1e6


class _Editor(LanguageClient):
    def __init__(self, root: Path) -> None:
        super().__init__("bench", "0")
        self.uri = (root / _FILE).as_uri()
        self.published: asyncio.Queue[types.PublishDiagnosticsParams] = asyncio.Queue()

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def receive(params: types.PublishDiagnosticsParams) -> None:
            self.published.put_nowait(params)

    async def begin(self, text: str) -> int:
        """Start a server with no debounce and open the file. Returns the server's process id."""
        await self.start_io(sys.executable, "-m", "deltadictum_core", "lsp")
        await self.initialize_async(
            types.InitializeParams(
                capabilities=types.ClientCapabilities(), initialization_options={"debounceMs": 0}
            )
        )
        self.initialized(types.InitializedParams())
        item = types.TextDocumentItem(uri=self.uri, language_id="python", version=0, text=text)
        self.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))
        await self.published.get()
        assert self._server is not None
        return self._server.pid

    async def edit(self, version: int, text: str) -> list[types.Diagnostic]:
        document = types.VersionedTextDocumentIdentifier(uri=self.uri, version=version)
        change = types.TextDocumentContentChangeWholeDocument(text=text)
        self.text_document_did_change(
            types.DidChangeTextDocumentParams(text_document=document, content_changes=[change])
        )
        while (answer := await asyncio.wait_for(self.published.get(), 60)).version != version:
            pass
        return list(answer.diagnostics)


async def _measure(root: Path, source: list[str], edits: int) -> Sample:
    editor = _Editor(root)
    pid = await editor.begin("\n".join(source))
    milliseconds, warm, found = [], 0.0, []
    for version in range(1, edits + 1):
        line = version * 37 % len(source)
        text = "\n".join([*source[:line], f"new_{version} = legacy_0()", *source[line:]])
        started = time.perf_counter()
        found = await editor.edit(version, text)
        milliseconds.append((time.perf_counter() - started) * 1000)
        new = [each for each in found if each.severity == types.DiagnosticSeverity.Warning]
        if [each.range.start.line for each in new] != [line]:
            raise click.ClickException(f"Edit {version} did not get its one warning.")
        if version == edits // 10:
            warm = _megabytes(pid)
    sample = Sample(milliseconds, len(found), warm, _megabytes(pid))
    await editor.shutdown_async(None)
    editor.exit(None)
    await editor.stop()  # type: ignore[no-untyped-call]
    return sample


@click.command()
@click.option("--memories", type=click.IntRange(1), default=1000, show_default=True)
@click.option("--lines", type=click.IntRange(1), default=5000, show_default=True)
@click.option("--edits", type=click.IntRange(20), default=5000, show_default=True)
def main(memories: int, lines: int, edits: int) -> None:
    """Type into a file through a real server process, and time each edit's diagnostics."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        sample = asyncio.run(_measure(root, _make_project(root, memories, lines), edits))
    cuts = statistics.quantiles(sample.milliseconds, n=20)
    growth = sample.last_megabytes - sample.warm_megabytes
    click.echo(
        f"{memories:,} memories, {lines:,} lines, {edits:,} edits, {sample.findings} findings"
    )
    click.echo(f"edit to diagnostics, median  {cuts[9]:6.1f} ms")
    results = [
        ("edit to diagnostics, p95", cuts[18], _P95_MS, "ms"),
        ("resident memory at the end", sample.last_megabytes, _MEGABYTES, "MB"),
        ("growth after the first 10%", growth, _GROWTH_MEGABYTES, "MB"),
    ]
    for name, value, target, unit in results:
        verdict = "met" if value <= target else "MISSED"
        click.echo(f"{name:<28} {value:6.1f} {unit}  target {target}: {verdict}")
    sys.exit(any(value > target for _, value, target, _ in results))


if __name__ == "__main__":
    main()
