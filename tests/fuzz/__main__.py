"""Fuzz one parser with atheris: `scripts/hatch run fuzz:run shell [libFuzzer's options]`."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris

from tests.fuzz import targets

_DEFAULTS = ("-max_total_time=180", "-max_len=2048", "-timeout=60", "-print_final_stats=1")


def main(name="", *options):
    if name not in targets.NAMES:
        sys.exit(f"name a target: {', '.join(targets.NAMES)}")
    # The hook imports most modules only when it needs them, so the instrumenting stays on.
    with atheris.instrument_imports(include=["deltadictum_core", "deltadictum_hooks", "yaml"]):
        target = targets.load(name)
        folder = Path(tempfile.gettempdir(), "deltadictum-fuzz", name)
        places = _prepare(folder, target)
        atheris.Setup([sys.argv[0], *_DEFAULTS, *options, *places], partial(targets.run, target))
        atheris.Fuzz()


def _prepare(folder, target):
    """Write the seeds and the dictionary, and give the arguments that name them."""
    corpus, dictionary = folder / "corpus", folder / "dictionary"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate([*target.SEEDS, *target.FINDINGS]):
        (corpus / f"seed-{number}").write_bytes(seed.encode())
    escaped = ["".join(f"\\x{byte:02x}" for byte in word.encode()) for word in target.WORDS]
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped), "ascii")
    return [f"-dict={dictionary}", f"-artifact_prefix={folder}{os.sep}", str(corpus)]


if __name__ == "__main__":
    main(*sys.argv[1:])
