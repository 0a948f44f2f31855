"""What a command line would read, search, change and run.

Other modules of this package are imported where a command first needs them, since each import
costs more than parsing does.
"""

from deltadictum_core.events import Event, PowerShellLine
from deltadictum_core.machine.system import getenv
from deltadictum_core.shell import syntax, tools
from deltadictum_core.shell.state import ShellState
from deltadictum_core.shell.steps import DISK, UNKNOWN, Step, Tree, is_assignment, program_name
from deltadictum_core.shell.syntax import Command, Parser, Unreadable, Word
from deltadictum_core.shell.tools import interpret_tool, listed

MAX_ROUNDS = 200
_EXPANDING = set("*?[{~")
_COMMON = f"{tools.SPEAKERS}{tools.GREPS}{tools.CHANGERS}{tools.SEARCHERS}cat ls sed echo "

_kept: dict[tuple[type, str, str], list[Step]] = {}


def read_command(command: str, cwd: str, tree: Tree = DISK, *, keep: bool = False) -> list[Event]:
    """The events of a command line run in `cwd`, with absolute paths. Never raises.

    A hook asks about a command several times, as does replay. With `keep`, `simple_commands`
    answers from this reading, in `cwd` or in an unknown folder, until another is kept.
    """
    shell = _read_safely(command, cwd, tree)
    if keep:
        _kept.clear()
        _kept[type(command), command, cwd] = _kept[type(command), command, ""] = shell.steps
    events = list(shell.effects.events.values())
    if shell.runs or any(step.runs for step in shell.steps):
        layers = [layer for step in shell.steps for layer in step.layers]
        events.append(Event("run", "", command, layers))
    return events


def simple_commands(command: str, cwd: str, tree: Tree = DISK) -> list[Step]:
    """Each simple command of a command line, with its place in a pipeline. Never raises."""
    kept = _kept.get((type(command), command, cwd)) if tree is DISK else None
    return [step for step in kept or _read_safely(command, cwd, tree).steps if step.layers]


def _read_safely(command: str, cwd: str, tree: Tree) -> "Shell":
    shell = Shell(cwd, tree)
    try:
        if isinstance(command, PowerShellLine):
            from deltadictum_core.shell.powershell.reader import PowerShell

            PowerShell(shell).read(command)
        else:
            shell.read(command)
    except Exception:  # Whatever went wrong, the command is about to run.
        shell.runs = True
    return shell


class Shell(ShellState):
    """Follows commands as a shell would, taking every branch and running nothing."""

    def read(self, text: str, outer: Step | None = None) -> str:
        """A script that cannot be parsed still gives its commands, but no file events."""
        self.spend(len(text) >> 10)
        parser = Parser(text, self.work // 2, self.depth)
        try:
            commands = parser.script()
        except Unreadable:
            self.runs = self.remote = True
            commands = [command for command in parser.simple if command.words]
            for command in commands:
                command.only_if = None
        self.spend(self.work // 2 - parser.work)
        return self.follow(commands, outer)

    def follow(self, commands: list[Command], outer: Step | None = None) -> str:
        """Follow a list of commands inside `outer`, and give what they print."""
        printed: list[str] = []
        earlier: list[Step] = []
        pipe = None
        self.depth += 1
        for command in commands:
            step = Step(self.effects, self.cwd, self.remote)
            step.then, pipes = command.then, command.then in ("|", "|&")
            if command.only_if:
                step.only_if = earlier[command.only_if[0]].chain, command.only_if[1]
            step.comes_after(earlier, outer)
            step.piped = pipes or bool(outer and outer.piped)
            step.masked = pipes or bool(outer and outer.masked)
            step.fed = pipe is not None or bool(outer and outer.fed)
            step.input = UNKNOWN if pipe is None else pipe
            if outer and pipe is None and not printed:
                step.input = outer.input
            apart = pipes or pipe is not None or command.kind == "(" or command.then == "&"
            saved = self.save() if apart else None
            self.perform(command, step)
            self.spend(1 + (len(step.output) >> 10))
            if saved:
                self.restore(saved)
            pipe = step.output if pipes else None
            if not pipes:
                printed.append(step.output)
            printed.append(UNKNOWN if command.then == "||" else "")
        self.depth -= 1
        return "".join(printed)

    def perform(self, command: Command, step: Step) -> None:
        words = self.words(command)
        targets = [
            (descriptor, operator, "".join(self.expand(word, whole=operator[:2] == "<<")[:1]))
            for descriptor, operator, word in command.redirections
        ]
        for _, operator, target in targets:
            if operator[0] == "<":
                step.fed, step.input = True, target if operator[:2] == "<<" else UNKNOWN
                step.source = target if operator == "<" else ""
                if operator == "<<<":
                    step.input += "\n"
        self.steps.append(step)
        outside = step.cwd, step.remote  # Redirections are not moved by `git -C` or `ssh`.
        if command.kind:
            step.output = self.compound(command, words, step)
        elif words:
            self.call(words, step)
        else:
            step.output = ""
        step.cwd, step.remote = outside
        _redirect(step, targets)

    def words(self, command: Command) -> list[str]:
        """A command's expanded words. Assignments in front take effect if nothing follows."""
        words: list[str] = []
        assignments: list[str] = []
        for word in command.words:
            assigns = word.parts[0][0] == syntax.BARE and is_assignment(word.parts[0][1])
            (assignments if assigns and not words else words).extend(self.expand(word, assigns))
        if not words:
            self.assign(assignments)
        return words

    def compound(self, command: Command, words: list[str], step: Step) -> str:
        if command.kind == "function":
            self.functions["".join(words)] = command.body
            return ""
        if command.kind == "if" and words and not command.body:  # `[[ ... ]]`
            self.call(["[", *words], step)
            return UNKNOWN
        if command.kind != "for" or not words:
            output = self.follow(command.body, step)
            return UNKNOWN + output if command.kind == "if" else output
        printed = [UNKNOWN]
        for value in words[1 : MAX_ROUNDS + 1] or [UNKNOWN]:
            self.variables[words[0]] = value
            printed.append(self.follow(command.body, step))
            if self.work < syntax.MAX_WORK * 0.9:  # Leave enough for what follows the loop.
                break
        return "".join(printed)

    def call(self, words: list[str], step: Step) -> None:
        name = program_name(words[0])
        step.words = [name, *words[1:]]
        spoken = step.words
        if name in ("echo", "printf"):
            spoken = [name]
        elif listed(name, tools.SPEAKERS):
            from deltadictum_core.shell.messages import without_messages

            spoken = without_messages(step.words)
        step.layers.append([word.replace(UNKNOWN, "") for word in spoken if word != UNKNOWN])
        if name in self.functions:
            self.call_function(step)
        elif listed(name, tools.BUILTINS):
            self.call_builtin(step)
        elif name == "cd":
            self.change_folder(step)
        elif listed(name.rstrip("0123456789.") or name, tools.WRAPPERS):
            from deltadictum_core.shell.wrappers import call_wrapped

            call_wrapped(self, step)
        elif name.lower() in ("pwsh", "powershell"):
            from deltadictum_core.shell.powershell.reader import call_powershell

            call_powershell(self, step)
        elif inner := self.behind_own_wrapper(step.words):
            from deltadictum_core.shell.wrappers import call_behind

            step.runs = True
            call_behind(self, step, inner)
        else:
            for inner in _interpret(step):
                self.call_inside(inner, step)

    def behind_own_wrapper(self, words: list[str]) -> list[str]:
        """The command that a team's own wrapper runs. Common programs are spared the look."""
        if len(words) < 2 or listed(words[0], _COMMON):
            return []
        if self.own_wrappers is None:
            self.own_wrappers = self.effects.tree.own_wrappers(self.first_cwd)
        if not self.own_wrappers:
            return []
        from deltadictum_core.shell.wrappers import behind_named_wrapper

        return behind_named_wrapper(words, self.own_wrappers)

    def call_function(self, step: Step) -> None:
        """While a function runs it is undefined, so one that calls itself is followed once."""
        name, *arguments = step.words
        body = self.functions.pop(name)
        outer = {key: self.variables.get(key, UNKNOWN) for key in "123456789@"}
        self.set_arguments(arguments)
        step.output = self.follow(body, step)
        self.variables.update(outer)
        self.functions[name] = body

    def call_builtin(self, step: Step) -> None:
        name, *arguments = step.words
        if name == "eval":
            del step.layers[-1][1:]
            step.output = self.read(" ".join(arguments), step)
        elif name == "pushd":
            self.folders = (*self.folders[-100:], self.cwd)
            self.change_folder(step)
            step.output = UNKNOWN
        elif name == "popd":
            self.cwd = self.folders[-1] if self.folders else self.cwd
            self.folders = self.folders[:-1]
        elif name in ("read", "unset"):
            for variable in arguments:
                self.variables.pop(variable, None)
        else:
            self.assign([word for word in arguments if is_assignment(word)])

    def call_inside(self, words: list[str], step: Step) -> None:
        self.depth += 1
        self.spend(len(words))
        self.call(words, step)
        self.depth -= 1

    def change_folder(self, step: Step) -> None:
        operands = [word for word in step.words[1:] if word not in ("--", "-P", "-L", "-e")]
        target = operands[0] if operands else self.variable("$HOME")
        target = self.variable("$OLDPWD") if target == "-" else target
        self.variables["OLDPWD"], self.cwd = self.cwd or UNKNOWN, step.path(target or ".")
        step.output = ""

    def variable(self, text: str) -> str:
        name = text[2:-1] if text[1] == "{" else text[1:]
        if name in self.variables:
            return self.variables[name]
        if name == "PWD":
            return self.cwd or UNKNOWN + text
        if name in ("HOME", "CLAUDE_PROJECT_DIR"):
            return getenv(name) or UNKNOWN + text
        if name.isidentifier():
            return UNKNOWN + text
        from deltadictum_core.shell.expansion import modified_variable

        return modified_variable(self, name) or UNKNOWN + text

    def expand(self, word: Word, whole: bool = False) -> list[str]:
        """The arguments that `word` becomes; with `whole`, one, neither split nor globbed."""
        kind, text = word.parts[0]
        if len(word.parts) == 1 and kind == syntax.BARE and _EXPANDING.isdisjoint(text):
            self.spend(1 + (len(text) >> 10))
            return [text]  # Most words.
        pieces: list[tuple[int, str]] = []
        scripts, plain = iter(word.scripts), True
        for kind, text in word.parts:
            if kind == syntax.OPAQUE:
                text = UNKNOWN + text
            elif kind >= syntax.SUBSTITUTION:
                text = self.substitute(text, next(scripts)[2])
            elif kind >= syntax.VARIABLE:
                text = self.variable(text)
            if kind in (syntax.VARIABLE, syntax.SUBSTITUTION):
                plain = False
            elif kind == syntax.BARE and plain:
                plain = not ("*" in text or "?" in text or "[" in text or "{" in text)
            self.spend(1 + (len(text) >> 10))
            pieces.append((kind, text))
        kind, text = pieces[0]
        if kind == syntax.BARE and text[:2] in ("~", "~/"):
            pieces[:1] = [(syntax.QUOTED, self.variable("$HOME")), (kind, text[1:])]
        if plain or whole:
            return ["".join([text for _, text in pieces])]
        from deltadictum_core.shell.expansion import expand_pieces

        return expand_pieces(self, pieces)

    def substitute(self, text: str, commands: list[Command]) -> str:
        saved = self.save()
        printed = self.follow(commands).rstrip("\n")
        self.restore(saved)
        if text[0] in "<>":
            return UNKNOWN + text[0] + "()"
        return UNKNOWN + "$()" if not printed.strip(UNKNOWN) and printed else printed


def _interpret(step: Step) -> list[list[str]]:
    """Make a program's events, and return the commands that it starts, as `find -exec` does."""
    name, arguments = step.words[0], step.words[1:]
    if name == "git":
        from deltadictum_core.shell.git import commands_run_by, interpret_git

        interpret_git(step, arguments)
        return commands_run_by(step)
    if listed(name, tools.CHANGERS):
        from deltadictum_core.shell.changers import interpret_changer

        interpret_changer(step, name, arguments)
    elif listed(name, tools.SEARCHERS):
        from deltadictum_core.shell.queries import interpret_query

        return interpret_query(step, name, arguments)
    else:
        interpret_tool(step, name, arguments)
    return []


def _redirect(step: Step, targets: list[tuple[str, str, str]]) -> None:
    for descriptor, operator, target in targets:
        if operator in ("<", "<>"):
            step.add_events("read", [target])
        elif operator[0] != "<":
            takes_output = descriptor in ("", "1")
            if operator != ">&" or target.strip("-0123456789"):
                step.write(target, step.output if takes_output else UNKNOWN, ">>" in operator)
            if takes_output:
                step.output = ""
