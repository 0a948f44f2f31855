"""The index reader. Every four bytes of an input damage a real index: how, where, and how much."""

from deltadictum_core.events import Event
from deltadictum_core.index.build import index_record
from deltadictum_core.index.reader import COMMAND_CHECKS, DamagedIndex, Index
from deltadictum_core.index.writer import write_index
from deltadictum_core.matching.matcher import match
from deltadictum_core.model.convert import from_data
from tests.support.project import memory_data

SEEDS = ["", "0abc", "1xyz", "2d e", "3QRS", "4k9!", "5mno"]
WORDS = ["\0", "\1", "\x7f", "0", "1", "3"]
FINDINGS = ["5úno", "\1\0\0B"]  # Damaged slots that read as empty ones.

_CHECK = {"say": "No.", "examples": {"violates": "bad", "passes": "good"}}
_MEMORIES = [
    memory_data("by/path", paths=["src/**", "aths"]),
    memory_data(
        "by/name", paths=["**/*.py"], check=_CHECK | {"paths": ["**"], "if_content": "bad"}
    ),
    memory_data("by/word", triggers=[{"on": ["prompt"], "keywords": ["deploy"]}]),
    memory_data("by/symbol", triggers=[{"on": ["edit"], "symbols": ["open_store"]}]),
    memory_data(
        "by/command",
        triggers=[{"on": ["run"], "commands": ["git push"]}],
        check=_CHECK | {"on": ["run"], "if_command": "bad"},
    ),
]
_EVENTS = [
    Event("edit", "src/a.py", "open_store()"),
    Event("read", "aths"),
    Event("run", "", "git push", [["git", "push"]]),
    # So many words that the whole table of slots is read at once.
    Event("prompt", "", "deploy " + " ".join(f"w{number}" for number in range(101))),
]
_RECORDS = [index_record(from_data(data, f"m{n}"))[0] for n, data in enumerate(_MEMORIES)]
_WHOLE = write_index(_RECORDS, {"fold_case": False})
_TABLE = Index(_WHOLE).header["table"]


def check(data):
    try:
        answers = _answers(Index(_damaged(data)))
    except DamagedIndex:
        assert _damaged(data) != _WHOLE
    else:
        assert answers == _RIGHT


def _answers(index):
    memories = [hit.memory for hit in match(index, _EVENTS)]
    memories += index.checks(COMMAND_CHECKS) + index.checks_on("src/a.py")
    return [
        (memory.topic, memory.body, memory.check and memory.check.pattern) for memory in memories
    ]


def _damaged(data):
    index = bytearray(_WHOLE)
    for start in range(0, min(len(data), 32) - 3, 4):
        how, high, low, amount = data[start : start + 4]
        # Half of the damage goes to the table, which is small and has no checksum.
        first = _TABLE * (how % 2)
        at = first + (high * 251 + low) % (len(_WHOLE) - first)
        old = index[at : at + amount]
        match how // 2 % 5:
            case 0:
                index[at : at + 1] = bytes(byte ^ amount for byte in old[:1])
            case 1:
                index[at : at + amount] = bytes(len(old))
            case 2:
                index[at : at + 4] = _WHOLE[_TABLE + amount :][:4]
            case 3:
                del index[at : at + amount]
            case 4:
                del index[at:]
    return bytes(index)


_RIGHT = _answers(Index(_WHOLE))
assert {topic for topic, _, _ in _RIGHT} == {data["topic"] for data in _MEMORIES}
