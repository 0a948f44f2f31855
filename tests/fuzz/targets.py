"""The fuzz targets. Each is a module of this package that has:

check(data)  asserts the parser's properties for any bytes
SEEDS        texts to start from
WORDS        pieces of the parser's syntax, to splice in
FINDINGS     texts that once broke a property
"""

import time
from importlib import import_module

NAMES = ("shell", "powershell", "globs", "patches", "front_matter", "index")
# Inputs are a few kilobytes and take milliseconds, so only an explosion comes near this.
_MOST_CPU_SECONDS = 10


def load(name):
    return import_module(f"tests.fuzz.{name}")


def run(target, data):
    start = time.process_time()
    target.check(data)
    assert time.process_time() - start < _MOST_CPU_SECONDS
