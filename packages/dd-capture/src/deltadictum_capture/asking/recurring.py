"""What the project's sessions share about their errors, in `.dd/local/errors.jsonl`.

Session folders are deleted after a week, and this file outlasts them. A row has the hash of an
`error`, and either the `session` that met it with the command that ran `next`, or `asked`.
"""

from deltadictum_core.api import local
from deltadictum_core.api.local import Session
from deltadictum_core.api.system import encode, sha256, to_json

SESSIONS_TO_ASK = 3
_FILE, _MOST_BYTES = "errors.jsonl", 512 * 1024


class ErrorLog:
    def __init__(self, session: Session) -> None:
        self._path = f"{local.ensure_folder(session.root)}/{_FILE}"
        self._session = _hashed(session.id)
        self._rows = local.read_rows(self._path, _MOST_BYTES)

    def add(self, signature: str, next_command: str) -> None:
        """Count this session for an error, once."""
        known = [each for each in self._of(signature) if each.get("session") == self._session]
        if not known or (next_command and not any(each.get("next") for each in known)):
            self._append(signature, session=self._session, next=next_command)

    def sessions(self, signature: str) -> int:
        return len({str(row["session"]) for row in self._of(signature) if "session" in row})

    def next_commands(self, signature: str) -> list[str]:
        """What ran after an error in each session, the latest first."""
        return [str(row["next"]) for row in self._of(signature)[::-1] if row.get("next")]

    def was_asked(self, signature: str) -> bool:
        return any(row.get("asked") for row in self._of(signature))

    def mark_asked(self, signature: str) -> None:
        self._append(signature, asked=True)

    def _of(self, signature: str) -> list[dict[str, object]]:
        key = _hashed(signature)
        return [row for row in self._rows if row.get("error") == key]

    def _append(self, signature: str, **fields: object) -> None:
        row = {"error": _hashed(signature), **fields}
        self._rows.append(row)
        if not local.append_rows(self._path, [row], _MOST_BYTES):
            # The older half of the counts goes. What was asked stays, or it would be asked again.
            half = len(self._rows) // 2
            asked = [each for each in self._rows[:half] if each.get("asked")]
            self._rows = asked[-half // 2 :] + self._rows[half:]
            local.replace_file(self._path, encode("".join(f"{to_json(r)}\n" for r in self._rows)))


def _hashed(text: str) -> str:
    return sha256(encode(text))[:12]
