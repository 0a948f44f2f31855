"""Run a `deltadictum` command beside a scripted model, in a network that has only loopback.

A trial's sessions come in any order and several at once, so the script is found from the
conversation: `scripts` maps a piece of the prompt to turns as in `claude_code`, and the replies so
far say which turn is due. More kinds of turn are understood:

    {"if_seen": "text", "then": TURN, "else": TURN}    by whether the conversation holds the text
    {"on_visit": 3, "then": TURN, "else": TURN}        the third time that such a turn is due
    {"kill": true, "text": "..."}                      kill the command first
    {"status": 429, "headers": {...}}                  an HTTP error
"""

import json
import subprocess
import sys
import tempfile
import threading
from dataclasses import asdict, dataclass

from tests.support.claude_code import FakeModel, Refusal, Request, model_environment, raise_loopback
from tests.support.project import DELTADICTUM, REPOSITORY


@dataclass(frozen=True)
class Played:
    returncode: int
    stdout: str
    stderr: str
    requests: list[Request]


class _Model(FakeModel):
    def __init__(self, scripts):
        super().__init__([])
        self.scripts, self.visits, self.command = scripts, 0, None

    def next_turn(self, body, subagent):
        seen = Request(subagent, body, []).text()
        turns = next((turns for prompt, turns in self.scripts.items() if prompt in seen), [])
        replies = sum(message["role"] == "assistant" for message in body["messages"])
        turn = turns[replies] if replies < len(turns) else {"text": "done"}
        if "on_visit" in turn:
            self.visits += 1
            turn = turn["then" if self.visits == turn["on_visit"] else "else"]
        if "if_seen" in turn:
            turn = turn["then" if turn["if_seen"] in seen else "else"]
        if "kill" in turn:
            self.command.kill()
        if "status" in turn:
            raise Refusal(turn["status"], turn.get("headers", {}))
        # A rough count, so that a longer conversation shows as a larger context.
        return {"input_tokens": len(seen) // 4} | turn


def _inside(job):
    raise_loopback()
    with _Model(job["scripts"]) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        env = job["env"] | model_environment(model.server_port)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        model.command = subprocess.Popen(job["argv"], cwd=job["cwd"], env=env, **pipes)
        try:
            stdout, stderr = model.command.communicate(timeout=600)
        finally:
            model.command.kill()
        model.shutdown()
    return asdict(Played(model.command.returncode, stdout, stderr, model.requests))


def play(project, scripts, *args):
    """Run `deltadictum ARGS` in `project`, whose throwaway home Claude Code gets too."""
    with tempfile.TemporaryDirectory(prefix="trial-", ignore_cleanup_errors=True) as scratch:
        job = {
            "argv": [*DELTADICTUM, *map(str, args)],
            "cwd": str(project.root),
            "env": project.env | {"TMPDIR": scratch},
            "scripts": scripts,
        }
        done = subprocess.run(
            ["unshare", "--map-root-user", "--net", sys.executable, "-B", "-m", __name__],
            cwd=REPOSITORY, env=project.env, input=json.dumps(job),
            capture_output=True, encoding="utf-8", check=False,
        )  # fmt: skip
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    return Played(**found | {"requests": [Request(**each) for each in found["requests"]]})


if __name__ == "__main__":
    json.dump(_inside(json.load(sys.stdin)), sys.stdout)
