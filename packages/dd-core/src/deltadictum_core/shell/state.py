"""What a shell remembers between the commands of one line."""

from deltadictum_core.shell.steps import UNKNOWN, FileEffects, Step, Tree
from deltadictum_core.shell.syntax import MAX_WORK, Bounded, Command


class ShellState(Bounded):
    """The folder, variables and functions so far, and how much more work the line may take."""

    def __init__(self, cwd: str, tree: Tree) -> None:
        self.effects = FileEffects(tree)
        self.steps: list[Step] = []
        self.cwd = self.first_cwd = cwd
        self.own_wrappers: list[list[str]] | None = None
        self.folders: tuple[str, ...] = ()
        self.variables: dict[str, str] = {}
        self.functions: dict[str, list[Command]] = {}
        self.runs = self.remote = False
        self.work, self.depth = MAX_WORK, 0

    def save(self) -> tuple[str, tuple[str, ...], dict[str, str], bool]:
        self.spend(len(self.variables) >> 6)
        return self.cwd, self.folders, dict(self.variables), self.remote

    def restore(self, saved: tuple[str, tuple[str, ...], dict[str, str], bool]) -> None:
        self.cwd, self.folders, self.variables, self.remote = saved

    def assign(self, assignments: list[str]) -> None:
        for assignment in assignments:
            name, _, value = assignment.partition("=")
            if name.endswith("+"):
                name, value = name[:-1], self.variables.get(name[:-1], UNKNOWN) + value
            self.variables[name] = value

    def set_arguments(self, arguments: list[str]) -> None:
        """Give `$1`, `$2` ... and `$@` their values."""
        for number in range(9):
            self.variables[str(number + 1)] = "".join(arguments[number : number + 1])
        self.variables["@"] = arguments[0] if len(arguments) == 1 else UNKNOWN + "$@"

    def read(self, text: str, outer: Step | None = None) -> str:
        """Follow a script inside `outer`, and return what it prints."""
        raise NotImplementedError

    def call_inside(self, words: list[str], step: Step) -> None:
        """Follow the command that `step` starts, as one more layer of it."""
        raise NotImplementedError
