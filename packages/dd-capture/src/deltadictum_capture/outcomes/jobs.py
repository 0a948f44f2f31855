"""Naming the job that a simple command runs."""

from deltadictum_core.api.shell import UNKNOWN, Step, is_assignment, listed, split_options

# Each program's kind, and the family of its output (see `output_patterns`).
_PROGRAMS = (
    ("test", "pytest", " pytest "),
    ("test", "unittest", " unittest "),
    ("test", "jest", " jest "),
    ("test", "vitest", " vitest "),
    ("test", "mocha", " mocha "),
    ("test", "playwright", " playwright "),
    ("test", "rspec", " rspec "),
    ("test", "", " tox nox ava tap jasmine karma cypress gotestsum ctest phpunit bats cucumber "),
    ("lint", "ruff", " ruff "),
    ("lint", "mypy", " mypy "),
    ("lint", "pyright", " pyright basedpyright "),
    ("lint", "flake8", " flake8 pyflakes pycodestyle "),
    ("lint", "pylint", " pylint "),
    ("lint", "black", " black isort "),
    ("lint", "eslint", " eslint stylelint "),
    ("lint", "prettier", " prettier "),
    ("lint", "rubocop", " rubocop standardrb "),
    ("lint", "go", " golangci-lint staticcheck "),
    ("lint", "", " pre-commit biome oxlint ty shellcheck rustfmt ktlint bandit "),
    ("build", "tsc", " tsc vue-tsc tsgo "),
    ("build", "compiler", " javac gcc g++ cc clang clang++ kotlinc "),
    ("build", "cargo", " rustc "),
    ("build", "", " webpack esbuild rollup tsup ninja cmake msbuild sphinx-build "),
)
# Programs whose job is named by their tasks: the family, and the options that take a value.
_TASK_RUNNERS = {
    "make": ("", "CfIoW", "directory file"),
    "just": ("", "fd", "justfile working-directory"),
    "task": ("", "dt", "dir taskfile"),
    "rake": ("", "fC", ""),
    "mvn": ("maven", "fPTsD", "file projects"),
    "gradle": ("gradle", "pxD", "tests project-dir console"),
    **dict.fromkeys(("turbo", "nx", "poe", "invoke", "bazel"), ("", "F", "filter")),
}
_SUBCOMMANDS = {
    "go": "go",
    "cargo": "cargo",
    "dotnet": "dotnet",
    "rails": "minitest",
    "manage.py": "unittest",
    "django-admin": "unittest",
    "django": "unittest",
}
_ALIASES = {
    "py.test": "pytest",
    "gmake": "make",
    "mvnw": "mvn",
    "gradlew": "gradle",
    "gradlew.bat": "gradle",
    "mvnw.cmd": "mvn",
    "jest.js": "jest",
    "vitest.mjs": "vitest",
}
_KINDS = (
    ("test", " test tests runtests t spec specs nextest e2e unit verify ci cov coverage pytest "),
    ("lint", " lint clippy vet fmt format typecheck types type check checks checkstyle style "),
    ("build", " build b compile package assemble install bundle dist all publish "),
)
# Their subcommands have subcommands: `gh pr diff` and `gh pr view` are two jobs.
_TWO_LEVELS = " gh glab aws az gcloud "
_NODE = " npm pnpm yarn bun "
_NO_JOBS = (
    " cd pushd popd echo printf true false : test [ set export source . sleep exit tee cp mv rm"
    " rmdir mkdir touch ln chmod sed awk cat head tail grep rg ls find sort wc kill date pwd "
    " sh bash zsh dash eval wait xargs "
)
_NO_RUN = ("--version", "--help", "--collect-only", "--co", "--listTests", "--dry-run")
_VALUED = (
    " -k -m -p -c -o -n -t -g -e -W -r -run -pl --config --ignore --deselect --rootdir --cov"
    " --junitxml --grep --filter --reporter --exclude --config-file --manifest-path -cp -d -f "
)


class CommandJob:
    """What a command runs. `family` is empty when any tool may be behind it, as with `make`."""

    __slots__ = ("family", "kind", "name")

    def __init__(self, name: str, kind: str, family: str = "") -> None:
        self.name, self.kind, self.family = name, kind, family


def job_of(step: Step) -> CommandJob | None:
    """The job of a step: none if it only looks at things, moves files or asks for help."""
    program, *arguments = [word.replace(UNKNOWN, "") for word in step.words]
    program = _ALIASES.get(program, program)
    if not step.runs or any(word in _NO_RUN for word in arguments) or arguments == ["-h"]:
        return None
    outer = step.layers[-2] if len(step.layers) > 1 else [""]
    if program[:1] == "-" and outer[1:2] == ["run"]:  # The options of `mise run test -- -v`.
        return _named(outer[0], outer[2:3])
    if job := _tool(program, arguments, outer):
        return job
    if listed(outer[0], _NODE + "mise hatch pdm pixi ") and "exec" not in outer:
        return _named("npm" if listed(outer[0], _NODE) else outer[0], [program])
    return None if listed(program, _NO_JOBS) else _plain_job(program, arguments, outer)


def _plain_job(program: str, arguments: list[str], outer: list[str]) -> CommandJob:
    """A script is named by its file, and another program by its subcommand."""
    operands = split_options(arguments, "Cc")[1]
    if "." in program or outer[0].startswith(("python", "ruby", "node")):
        throwaway = program.startswith(("check_", "verify_"))
        return CommandJob(program, "other" if throwaway else _kind_of([program.rpartition(".")[0]]))
    if operands[:1] in (["run"], ["compose"], ["pip"]) or listed(program, _TWO_LEVELS):
        return CommandJob(" ".join([program, *filter(_is_task, operands[:2])]), "other")
    tasks = [word for word in operands[:1] if _is_task(word)]
    if listed(program, _NODE) and tasks in (["t"], ["test"]):
        return CommandJob("npm test", "test")
    kind = _kind_of(tasks) if tasks in (["test"], ["build"], ["lint"], ["fmt"]) else "other"
    return CommandJob(" ".join([program, *tasks]), kind if tasks else _kind_of([program]))


def _tool(program: str, arguments: list[str], outer: list[str]) -> CommandJob | None:
    for kind, family, programs in _PROGRAMS:
        if listed(program, programs):
            suffix = " format" if program == "ruff" and arguments[:1] == ["format"] else ""
            return CommandJob(program + suffix, kind, family + suffix)
    if program in _TASK_RUNNERS:
        return _task_job(program, arguments)
    if program in _SUBCOMMANDS:
        tasks = [word for word in split_options(arguments, "C")[1] if _is_task(word)]
        job = _named(program, tasks[:1], _SUBCOMMANDS[program])
        job.kind = "build" if job.name == "cargo check" else job.kind
        return job
    if "--test" in outer + arguments and "node" in (program, outer[0]):
        return CommandJob("node test", "test", "node")
    if outer[0] == "ruby" and _kind_of([program]) == "test":
        return CommandJob("minitest", "test", "minitest")
    return None


def _task_job(program: str, arguments: list[str]) -> CommandJob:
    family, short, long = _TASK_RUNNERS[program]
    words = ["--projects" if word == "-pl" else word for word in arguments]
    tasks = [word for word in split_options(words, short, long)[1] if _is_task(word)]
    if program == "gradle":  # `:app:test` is `test` for one project.
        tasks = [task.rpartition(":")[2] for task in tasks]
    tasks = [task for task in tasks if task not in ("clean", "run")] or tasks
    return _named(program, tasks[: 1 if program == "just" else 4], family)


def _named(runner: str, tasks: list[str], family: str = "") -> CommandJob:
    return CommandJob(" ".join([runner, *tasks]), _kind_of(tasks) if tasks else "build", family)


def _is_task(word: str) -> bool:
    plain = word.replace("-", "").replace("_", "").replace(":", "")
    return plain.isalnum() and not plain.isdigit() and len(word) < 40


def _kind_of(tasks: list[str]) -> str:
    spaced = "".join([" " + char if char.isupper() else char for char in " ".join(tasks)]).lower()
    words = "".join([char if char.isalnum() else " " for char in spaced]).split()
    return next((kind for kind, names in _KINDS if any(listed(w, names) for w in words)), "other")


def only_looks(job: str) -> bool:
    """Whether agents run a job, or a `commands` entry, to look around, whatever the task."""
    return listed(job.rpartition(" ")[2], " view list status diff log show branch ")


def targets_of(step: Step) -> list[str]:
    """The files, folders and test ids among a step's arguments, as they were written."""
    words = step.words
    targets = [
        word
        for at, word in enumerate(words[1:200])
        if word[:1] != "-" and UNKNOWN not in word and not is_assignment(word)
        if not listed(words[at], _VALUED) and "://" not in word and " " not in word
        if "/" in word or "::" in word or "." in word.strip(".") or step.is_folder(word)
    ]
    if len(step.layers) > 1 and words[0].endswith((".py", ".rb", ".js", ".mjs", ".ts", ".sh")):
        targets[:0] = [word for word in step.layers[-2][1:] if word.endswith(words[0])][:1]
    return [target for target in dict.fromkeys(targets) if target != "."][:20]
