import pytest

from deltadictum_core.shell.reader import simple_commands
from tests.core.shell.support import CASES, events_of


def fits(pattern, layer):
    wanted, words = pattern.split(), iter(layer)
    if not wanted[0].startswith("-") and next(words) != wanted.pop(0):
        return False
    return all(word in words for word in wanted)


@pytest.mark.parametrize("case", CASES["commands"], ids=lambda case: case["command"])
def test_labelled_patterns_fit_a_layer_or_none(case):
    layers = [layer for event in events_of(case["command"]) for layer in event.commands]
    assert any(fits(case["pattern"], layer) for layer in layers) == case["fires"]


@pytest.mark.parametrize(
    ("command", "layers"),
    [
        ("sudo -u a poetry run b c", "sudo -u a poetry run b c|poetry run b c|b c"),
        ("env A=1 git commit -am --force >log", "env git commit -am|git commit -am"),
        ("gh pr create --title=a -b b --draft", "gh pr create --title -b --draft"),
        ("git branch -m a b", "git branch -m a b"),
        ("C:/bin/git.exe push", "git push"),
        ("npx -y jest@29 a", "npx -y jest@29 a|jest a"),
        ("python3.11 -um pytest", "python3.11 -um pytest|pytest"),
        ("yarn add jest", "yarn add jest"),
        ("docker compose exec -T db psql", "docker compose exec -T db psql|psql"),
        ("echo 'make a' | sh", "echo|sh|make a"),
        ("make a; echo 'open", "make a|echo"),
    ],
)
def test_the_run_event_has_every_layer_without_prose(command, layers):
    (run,) = [event for event in events_of(command) if event.kind == "run"]
    assert (run.text, run.commands) == (command, [layer.split() for layer in layers.split("|")])


@pytest.mark.parametrize(
    "wrapper",
    [
        "source",
        "php -d a=b",
        "env -",
        "nix develop .#ci -c",
        "nix-shell -p a --run",
        "npx -c",
        "parallel -j 2",
        "mise exec python@3.12 --",
        "aws-vault exec prod --",
        "kubectl run a --image b --",
        "docker run --pull always -m 1g image",
        "uv run --color never --cache-dir a",
        "npm run --loglevel silent",
        "deno task",
    ],
)
def test_a_wrapper_shows_the_program_it_runs(wrapper):
    assert events_of(f"{wrapper} deploy")[-1].commands[-1] == ["deploy"]


def test_a_file_event_has_only_the_layers_of_its_own_command():
    assert events_of("make; sudo rm a")[0].commands == [["sudo", "rm", "a"], ["rm", "a"]]


def test_simple_commands_know_their_place_in_a_pipeline():
    steps = simple_commands("(uv run pytest) | tail && make", "/p")
    assert [(step.words[0], step.piped, step.fed, step.then) for step in steps] == [
        ("pytest", True, False, ""),
        ("tail", False, True, "&&"),
        ("make", False, False, ""),
    ]
