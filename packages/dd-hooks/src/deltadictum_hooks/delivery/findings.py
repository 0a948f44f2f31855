"""What an agent hears of findings, and a person of checks that could not run."""

from deltadictum_core.api.checks import CheckRunner, Finding
from deltadictum_core.api.delivery import estimate_tokens, printable
from deltadictum_core.api.index import CompiledMemory
from deltadictum_core.api.local import log_failure
from deltadictum_core.api.system import checksum, encode
from deltadictum_hooks.delivery.ledger import Ledger
from deltadictum_hooks.delivery.message import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from deltadictum_hooks.delivery.compose import Rows

TIMES_PER_FILE = 2
_LINES_PER_FILE = 5
_ROOM_FOR_THE_REST = 90


def tell_findings(
    ledger: Ledger, message: Message, findings: list[Finding], held: list[CompiledMemory]
) -> "Rows":
    by_file: dict[tuple[CompiledMemory, str], list[Finding]] = {}
    for finding in findings:
        by_file.setdefault((finding.memory, finding.path), []).append(finding)
    rows, left_out = [], 0
    for (memory, path), group in by_file.items():
        key = _key(memory.id, path)
        times = ledger.count("heard", key)
        if times >= TIMES_PER_FILE and memory not in held:
            continue
        text = _lines(group, _LINES_PER_FILE)
        if message.add(text, _ROOM_FOR_THE_REST) or message.add(text := _lines(group, 1)):
            ledger.add("heard", key)
            rows.append(
                (
                    memory,
                    {"type": "finding", "tokens": estimate_tokens(text), "repeated": times > 0},
                )
            )
        else:
            left_out += len(group)
    if left_out:
        message.add(f"DD - no room for {left_out} more findings; `deltadictum check` lists them.")
    return rows


def _lines(group: list[Finding], most: int) -> str:
    """One check's findings in one file: a line for each of the first, then the others' places."""
    first, numbers = group[0], list(dict.fromkeys([finding.line for finding in group]))
    said = f"DD - check ({first.memory.title}): {first.check.say}"
    if not first.path:
        return said
    lines = [f"{said} ({printable(first.path)}:{number})" for number in numbers[:most]]
    if others := numbers[most:]:
        listed = ", ".join(map(str, others[:20])) + (
            f" and {len(others) - 20} more" if others[20:] else ""
        )
        lines[-1] += f" Also at line {listed}."
    return "\n".join(lines)


def notice_of(ledger: Ledger, runner: CheckRunner, root: str) -> str:
    """What the judge could not do, each thing once a session."""
    slow = {memory.topic: path or "a command" for memory, path in runner.timed_out}
    troubles = {
        topic: f"the check of {topic} timed out on {place}; simplify its pattern"
        for topic, place in slow.items()
    } | {path: f"{path} was not checked ({why})" for path, why in runner.skipped.items()}
    new = [name for name in troubles if not ledger.has("noticed", _key(name))]
    for name in new:
        ledger.add("noticed", _key(name))
        if name in slow:
            log_failure(root, f"the check of {name} timed out; `deltadictum lint` says where")
    shown = [printable(troubles[name]) for name in new[:3]]
    return (
        f"DD: {'; '.join(shown)}{f'; and {len(new) - 3} more' if new[3:] else ''}." if new else ""
    )


def _key(*parts: str) -> str:
    return str(checksum(encode("\n".join(parts))))
