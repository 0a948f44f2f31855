"""Following PowerShell's statements, taking every branch and running nothing.

A value is a list of texts, as a pipeline would carry them. The folder, the steps and the bound
on work are those of the POSIX reader, which also follows every program that is no cmdlet.
"""

from deltadictum_core.machine.system import getenv
from deltadictum_core.shell.powershell.cmdlets import (
    MAX_ITEMS,
    Cmdlet,
    PipelineItem,
    as_items,
    as_text,
    file_path,
    matches,
)
from deltadictum_core.shell.powershell.dotnet import call_file_method
from deltadictum_core.shell.powershell.operators import Array, added, formatted, indexed, ranged
from deltadictum_core.shell.powershell.parameters import PRINTERS, Argument, Binding, cmdlet_named
from deltadictum_core.shell.powershell.programs import Invocation, from_cmd, native_words
from deltadictum_core.shell.powershell.syntax import Node, PowerShellParser
from deltadictum_core.shell.state import ShellState
from deltadictum_core.shell.steps import UNKNOWN, Step
from deltadictum_core.shell.syntax import MAX_WORK, Unreadable
from deltadictum_core.shell.tools import listed

_MAX_ROUNDS = 200
# Aliases on Windows, and programs elsewhere. Arguments that only the program takes tell which.
_ALSO_PROGRAMS = " cat ls rm rmdir cp mv tee mkdir sort sleep kill "
# `sc` is Set-Content in Windows PowerShell, and from PowerShell 6 on it controls services.
_SERVICE_VERBS = " query queryex qc start stop pause continue config create delete description "
_HARMLESS_VERBS = (
    "get",
    "test",
    "format",
    "measure",
    "convertto",
    "convertfrom",
    "group",
    "compare",
)
_HARMLESS = " set-strictmode new-object ft fl measure group gcm gm "
_CONSTANTS = {"true": ["True"], "false": ["False"], "null": []}
_STATUS_TESTS = {
    **dict.fromkeys(("?", "lastexitcode-eq0", "!lastexitcode", "-notlastexitcode"), True),
    **dict.fromkeys(("!?", "-not?", "lastexitcode-ne0", "lastexitcode-gt0", "lastexitcode"), False),
}


def call_powershell(shell: ShellState, step: Step) -> None:
    """Follow a step that starts `pwsh` or `powershell`."""
    asked = Invocation(step.words)
    script = asked.script or (step.text_of(asked.file[0]) if asked.file else step.input)
    if asked.file:
        step.runs = True
        step.words = native_words(asked.file)
        step.layers.append([word.replace(UNKNOWN, "") for word in step.words])
    else:
        del step.layers[-1][asked.own :]
    if script == UNKNOWN:
        step.runs = True
        return
    saved = shell.save()
    shell.cwd, shell.remote = step.path(asked.folder) if asked.folder else step.cwd, step.remote
    step.output = as_text(PowerShell(shell).read(script, step))
    shell.restore(saved)


class PowerShell:
    """One PowerShell session, with its own variables and functions."""

    def __init__(self, shell: ShellState) -> None:
        self.shell = shell
        self.first_cwd = shell.cwd
        self.home = getenv("HOME") or getenv("USERPROFILE") or UNKNOWN
        self.variables: dict[str, list[str]] = {}
        self.tables: dict[str, list[Argument]] = {}
        self.functions: dict[str, list[Node]] = {}

    def read(self, text: str, outer: Step | None = None) -> list[str]:
        """A script that cannot be parsed still gives its commands, but no file events."""
        shell = self.shell
        shell.spend(len(text) >> 10)
        parser = PowerShellParser(text, shell.work // 2, shell.depth)
        try:
            statements = parser.script()
        except Unreadable:
            shell.runs = shell.remote = True
            statements = [command for command in parser.simple if command.parts]
        shell.spend(shell.work // 2 - parser.work)
        return self.follow(statements, outer)

    def follow(self, statements: list[Node], outer: Step | None = None) -> list[str]:
        """Follow statements inside `outer`, and give what they send on."""
        shell = self.shell
        printed: list[str] = []
        earlier: list[Step] = []
        pipe = None
        start = 0
        shell.depth += 1
        for statement in statements:
            step = Step(shell.effects, shell.cwd, shell.remote)
            step.then, pipes = statement.then, statement.then == "|"
            step.only_if = _condition(statement, earlier)
            step.comes_after(earlier, outer)
            step.piped = pipes or bool(outer and outer.piped)
            step.masked = bool(outer and outer.masked)
            step.fed = pipe is not None
            start = len(shell.steps) if pipe is None else start
            step.input = UNKNOWN if pipe is None else as_text(pipe)
            items = self.bounded(self.perform(statement, step, pipe))
            items = self.redirect(statement, step, items)
            # A pipeline fails if any part does, but `Select-Object -First` stops the parts early.
            for stopped in shell.steps[start:-1] if step.fed and step.words[:1] == ["head"] else ():
                shell.spend(1)
                stopped.masked = True
            pipe = items if pipes else None
            if not pipes:
                printed += [*items, UNKNOWN] if step.then == "||" else items
        shell.depth -= 1
        return printed

    def bounded(self, items: list[str]) -> list[str]:
        self.shell.spend(1 + (len(items) >> 3) + (sum(map(len, items)) >> 10))
        return items if len(items) <= MAX_ITEMS else [*items[:MAX_ITEMS], UNKNOWN]

    def perform(self, statement: Node, step: Step, piped: list[str] | None) -> list[str]:
        if statement.kind == "command":
            return self.command(statement, step, piped)
        if statement.kind == "keyword":
            return self.keyword(statement, step)
        if statement.kind == "assignment":
            count = len(self.shell.steps)
            self.assign(statement, step)
            ran = any(each.layers for each in self.shell.steps[count:])
            # An assignment that runs nothing still hides the status of the command before it.
            if not (step.outer or ran) and any(each.runs for each in self.shell.steps[-20:]):
                step.words, step.layers = ["true"], [["true"]]
                self.shell.steps.append(step)
            return []
        items = self.value(statement.parts[0], step)
        if not step.outer and statement.parts[0].kind != "group":
            step.words, step.layers = ["echo", *items], [["echo"]]
        self.shell.steps.append(step)
        return items

    def redirect(self, statement: Node, step: Step, items: list[str]) -> list[str]:
        for stream, operator, target in statement.redirections:
            path = file_path(self.text(target), self.home)
            takes_output = stream in ("", "1", "*")
            if path and path.lower() != "nul":
                is_text = takes_output and not any(isinstance(item, PipelineItem) for item in items)
                step.write(path, as_text(items) if is_text else UNKNOWN, operator == ">>")
            items = [] if takes_output else items
        return items

    def assign(self, statement: Node, step: Step) -> None:
        target, source = statement.parts
        names = [it.text for it in target.parts or [target] if it.kind == "variable"]
        first = source.parts[0]
        is_one_value = first.kind == "value" and len(source.parts) == 1 and not first.redirections
        only = first.parts[0] if is_one_value else source
        if only.kind == "block" and names:
            self.functions[f"${names[0]}"] = only.parts
        elif only.kind == "table" and names:
            pairs = zip(only.parts[::2], only.parts[1::2], strict=True)
            self.tables[names[0]] = [(f"-{self.text(key)}", self.value(it)) for key, it in pairs]
        else:
            items = self.value(only, step)
            if statement.text == "+=" and names:
                items = added(self.variable(names[0]), items)
            is_plain = len(names) == 1 and target.kind != "member" and statement.text in ("=", "+=")
            self.variables.update(
                dict.fromkeys(names, items if is_plain else [UNKNOWN, *items[:1]])
            )

    def keyword(self, statement: Node, step: Step) -> list[str]:
        name, parts = statement.text, statement.parts
        if name in ("function", "filter"):
            declared = [Node("keyword", "param", [it]) for it in parts if it.kind == "group"]
            self.functions[parts[0].text.lower()] = declared + parts[-1].parts
            return []
        if name == "foreach" and [it.kind for it in parts] == ["variable", "group", "block"]:
            return self.each(parts[0].text, self.value(parts[1]), parts[2].parts, step)
        printed = [] if name in ("param", "try", "begin", "process", "end") else [UNKNOWN]
        for part in () if name == "param" else parts:
            if part.kind == "block":
                printed += self.follow(part.parts, step)
            else:
                self.value(part, step)
        return printed

    def each(self, variable: str, items: list[str], body: list[Node], step: Step) -> list[str]:
        """Follow `body` for each item. Files that a listing found are too many to follow all."""
        printed: list[str] = []
        before = self.variable(variable)
        for number, item in enumerate(items or [UNKNOWN]):
            if number >= _MAX_ROUNDS or (number and self.shell.work < MAX_WORK * 0.9):
                printed.append(UNKNOWN)  # Leave enough work for what follows the loop.
                break
            self.variables[variable] = [item]
            printed += self.follow(body, step)
        self.variables[variable] = before
        return printed

    def arguments(self, nodes: list[Node]) -> list[Argument]:
        arguments: list[Argument] = []
        for node in nodes:
            if node.kind == "parameter":
                arguments.append((node.text, self.value(node.parts[0]) if node.parts else None))
            elif node.kind == "splat":
                listed_ones: list[Argument] = [("", [it]) for it in self.variable(node.text)]
                arguments += self.tables.get(node.text, listed_ones)
                self.shell.spend(len(arguments))
            else:
                arguments.append(("", self.value(node)))
        return arguments

    def command(self, statement: Node, step: Step, piped: list[str] | None) -> list[str]:
        first, *rest = statement.parts
        name = f"${first.text}" if first.kind == "variable" else ""
        name = name if name in self.functions else self.text(first)
        if first.kind == "block" or name.lower() in self.functions:
            return self.call_function(name.lower(), first, self.arguments(rest), step)
        if name.lower() in ("cd..", "cd\\"):
            name, rest = "cd", [Node("bare", name[2:])]
        if name.lower() == "sc" and rest and not listed(rest[0].text.lower(), _SERVICE_VERBS):
            name = "Set-Content"
        cmdlet = cmdlet_named(name)
        rest = [it for it in rest if not (cmdlet and it.kind == "bare" and it.text == "--")]
        arguments = self.arguments(rest)
        self.shell.steps.append(step)
        self.shell.spend(20 * len(arguments) if cmdlet else 0)
        given = Binding(cmdlet, arguments) if cmdlet else None
        has_long_option = any(it.kind == "bare" and it.text[:2] == "--" for it in rest)
        if given and not (listed(name, _ALSO_PROGRAMS) and (has_long_option or not given.exact)):
            step.words = given.words
            step.layers.append(_layer(given.words))
            return self.call_cmdlet(given, rest, step, piped)
        words = [name, *self.words(rest, arguments)]
        verb, dash, _ = name.lower().partition("-")
        if name.lower() in PRINTERS:
            step.words, step.layers = ["echo", *words[1:]], [[name], ["echo"]]
        elif (dash and verb in _HARMLESS_VERBS and "." not in name) or listed(
            name.lower(), _HARMLESS
        ):
            step.words = words
            step.layers.append(_layer(words))
        else:
            self.call_program(words, rest, step)
        if step.words[0].lower() not in ("pwsh", "powershell"):
            self.follow_blocks(rest, [UNKNOWN], step)
        return as_items(step.output)

    def words(self, nodes: list[Node], arguments: list[Argument]) -> list[str]:
        """The arguments as a program gets them."""
        words: list[str] = []
        is_aligned = not any(node.kind == "splat" for node in nodes)
        for at, (name, values) in enumerate(arguments):
            node = nodes[at] if is_aligned else Node("splat")
            if name:
                words.append(name if values is None else f"{name}:{','.join(values)}")
            elif node.kind == "list" and node.text:
                words.append(",".join(values or ()))
            elif node.kind == "bare" and ("*" in node.text or "?" in node.text):
                found = matches(self.shell, pattern := node.text.replace("\\", "/"), "*?")
                words += [node.text] if found == [pattern] else found
            else:
                words += values or ()
        return words

    def call_program(self, words: list[str], nodes: list[Node], step: Step) -> None:
        shell, outside = self.shell, (step.cwd, step.remote)
        shell.spend(len(self.variables) >> 4)
        for name, value in self.variables.items():
            if name.startswith("env:"):  # For a POSIX shell that the program starts.
                shell.variables[name[4:].upper()] = value[0] if len(value) == 1 else UNKNOWN
        words = native_words(words)
        blocks = [node for node in nodes if node.kind == "block"]
        if blocks and words[0].lower() in ("pwsh", "powershell"):
            step.words, step.layers, saved = words, [_layer(words)], shell.save()
            PowerShell(shell).follow(blocks[0].parts, step)
            shell.restore(saved)
        elif words[0] == "cmd" and "/c" in (lowered := [word.lower() for word in words]):
            start, saved = lowered.index("/c") + 1, shell.save()
            step.words, step.layers, step.runs = words, [_layer(words[:start])], True
            PowerShell(shell).read(from_cmd(words[start:]), step)
            shell.restore(saved)
        elif words[0].lower().endswith(".ps1") and UNKNOWN not in (text := step.text_of(words[0])):
            step.words, step.layers, step.runs = words, [_layer(words)], True
            self.read(text, step)
        else:
            shell.call_inside(words, step)
        step.cwd, step.remote = outside  # Redirections are not moved by `git -C` or `ssh`.

    def follow_blocks(self, nodes: list[Node], items: list[str], step: Step) -> list[str]:
        blocks = [it for node in nodes for it in (node, *node.parts[:1]) if it.kind == "block"]
        return [item for block in blocks for item in self.each("_", items, block.parts, step)]

    def call_cmdlet(
        self, given: Binding, nodes: list[Node], step: Step, piped: list[str] | None
    ) -> list[str]:
        shell, name = self.shell, given.words[0]
        if name == "Invoke-Expression":
            del step.layers[-1][1:]
            script = given.value("Command") or step.input
            step.runs = UNKNOWN in script
            return self.read(script, step) if script.strip(UNKNOWN + "\n") else [UNKNOWN]
        if name == "Start-Process" and given.has("FilePath") and not given.has("WhatIf"):
            if given.has("WorkingDirectory"):
                step.cwd = step.path(file_path(given.value("WorkingDirectory"), self.home))
            words = [it.strip('"') for it in " ".join(given.values("ArgumentList")).split()]
            self.call_program([given.value("FilePath"), *words], [], step)
            step.runs, step.then = True, "&"  # Even with `-Wait`, its status is not the line's.
            for path in given.values("RedirectStandardOutput", "RedirectStandardError"):
                step.write(file_path(path, self.home))
            return [UNKNOWN]
        items = Cmdlet(shell, step, given, piped, self.home).follow()
        remote = shell.remote
        shell.remote = remote or given.has(
            "ComputerName", "HostName", "Session", "ContainerId", "VMName"
        )
        printed = self.follow_blocks(nodes, (name == "ForEach-Object" and piped) or [UNKNOWN], step)
        shell.remote = remote
        if name in ("Where-Object", "Sort-Object", "Select-Object") and items == [UNKNOWN]:
            is_of_files = any(isinstance(item, PipelineItem) for item in piped or ())
            return [PipelineItem(UNKNOWN) if is_of_files else UNKNOWN]
        return printed if name == "ForEach-Object" and printed else items

    def call_function(
        self, name: str, first: Node, arguments: list[Argument], step: Step
    ) -> list[str]:
        """While a function runs it is undefined, so one that calls itself is followed once."""
        body = first.parts if first.kind == "block" else self.functions.pop(name)
        self.shell.spend(len(self.variables) >> 4)
        outer, declared = dict(self.variables), _declared(body)
        self.variables.update(dict.fromkeys(declared, [UNKNOWN]))  # noqa: RUF024
        unnamed, waiting = [], ""
        for typed, values in arguments:
            waiting = typed[1:].lower() or waiting
            if values is not None and waiting:
                self.variables[waiting], waiting = values, ""
                declared = [it for it in declared if self.variables[it] is not values]
            elif values is not None:
                unnamed.append(values)
            self.shell.spend(len(declared))
        self.variables.update(zip(declared, unnamed, strict=False))
        self.variables["args"] = [it for values in unnamed[len(declared) :] for it in values]
        printed = self.follow(body, step)
        self.variables = outer
        if first.kind != "block":
            self.functions[name] = body
        return printed

    def variable(self, name: str) -> list[str]:
        name = "_" if name == "psitem" else name
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name in self.variables:
            return self.variables[name]
        if name == "pwd":
            return [self.shell.cwd or UNKNOWN]
        if name in ("home", "env:home", "env:userprofile"):
            return [self.home]
        if name == "env:claude_project_dir":
            return [getenv("CLAUDE_PROJECT_DIR") or UNKNOWN]
        return [UNKNOWN + ("$?" if name == "lastexitcode" else f"${name}")]

    def text(self, node: Node) -> str:
        return " ".join(self.value(node))

    def value(self, node: Node, outer: Step | None = None) -> list[str]:
        self.shell.depth += 1
        items = self.bounded(self.evaluate(node, outer))
        self.shell.depth -= 1
        return items

    def evaluate(self, node: Node, outer: Step | None) -> list[str]:
        kind = node.kind
        if kind in ("bare", "text"):
            return [node.text]
        if kind == "variable":
            return self.variable(node.text)
        if kind in ("word", "string"):
            return ["".join([self.text(part) for part in node.parts])]
        if kind == "group":
            items = self.follow(node.parts, outer or Step(self.shell.effects, self.shell.cwd))
            return Array(items) if node.text == "@(" else items
        if kind == "list":
            return [item for part in node.parts for item in self.value(part, outer)]
        if kind == "expression":
            return self.expression(node.parts, outer)
        if kind in ("member", "method"):
            return self.member(node, outer)
        for part in node.parts if kind == "table" else ():
            self.value(part, outer)
        return [UNKNOWN]

    def expression(self, parts: list[Node], outer: Step | None) -> list[str]:
        """An operator that is not worked out keeps its operands' texts, for `symbols`."""
        operators = [it.text.lower() for it in parts if it.kind == "operator"]
        operands = [self.value(it, outer) for it in parts if it.kind not in ("operator", "type")]
        items = [item for operand in operands for item in operand]
        casts = {it.text for it in parts if it.kind == "type"} - {"string", "string[]", "array"}
        if casts == {"void"}:
            return []
        if not casts and set(operators) <= {","}:
            return items
        if not casts and set(operators) == {"+"} and operands:
            total = operands[0]
            for operand in operands[1:]:
                total = self.bounded(added(total, operand))
            return total
        if operators == [".", "."] and len(operands) == 2:
            return ranged(*operands)
        if operators[:1] == ["-f"] and set(operators[1:]) <= {","} and items and not casts:
            return formatted(items[0], items[1:])
        if operators == ["-join"] and len(operands) == 2 and len(operands[1]) == 1:
            self.shell.spend(len(operands[0]) * len(operands[1][0]) >> 10)
            return [operands[1][0].join(operands[0])]
        return [UNKNOWN + "\n".join(items)]

    def member(self, node: Node, outer: Step | None) -> list[str]:
        owner, *given = [self.value(part, outer) for part in node.parts]
        texts = [values[0] if len(values) == 1 else as_text(values) or UNKNOWN for values in given]
        kind = node.parts[0].text if node.parts[0].kind == "type" else ""
        if node.text == "[]":
            return indexed(owner, given[0])
        if node.kind == "member":
            is_path = node.text in ("fullname", "path", "providerpath")
            return [str(item) for item in owner] if is_path and not kind else [UNKNOWN]
        if kind == "io.path" and node.text == "combine":
            return ["/".join(texts)]
        is_file = node.text == "delete" and len(owner) == 1 and isinstance(owner[0], PipelineItem)
        if is_file or (kind in ("io.file", "io.directory") and texts):
            # .NET knows nothing of `Set-Location`, so its paths start where PowerShell did.
            step = Step(self.shell.effects, self.first_cwd, self.shell.remote)
            step.outer = outer
            call_file_method(self.shell, step, node.text, [owner, *given] if is_file else given)
            return [UNKNOWN]
        if node.text.startswith(("save", "delete", "kill", "write", "move", "copyto", "set")):
            self.shell.runs = True
        return [UNKNOWN + "\n".join([*owner, *texts])]


def _condition(statement: Node, earlier: list[Step]) -> tuple[Step, bool] | None:
    """Windows PowerShell has no `&&`, so there one writes `lint; if ($?) { git commit }`."""
    if statement.kind != "keyword" or not earlier:
        return None
    if statement.text == "else" and (tested := earlier[-1].only_if):
        return tested[0], not tested[1]
    passed = _STATUS_TESTS.get(_spelling(statement.parts[0])) if statement.text == "if" else None
    return None if passed is None else (earlier[-1].chain, passed)


def _spelling(node: Node) -> str:
    return "".join(map(_spelling, node.parts)) or node.text.lower()


def _layer(words: list[str]) -> list[str]:
    """As in `Event.commands`. Text of several lines is content, and no word of the command."""
    return [words[0].replace(UNKNOWN, "")] + [
        it.replace(UNKNOWN, "").replace("\\", "/")
        for it in words[1:]
        if it != UNKNOWN and "\n" not in it
    ]


def _declared(body: list[Node]) -> list[str]:
    """The names in a function's `param( )`, in order."""
    waiting = [node for node in body[:2] if node.kind == "keyword" and node.text == "param"]
    names = []
    while waiting:
        node = waiting.pop()
        names += [node.text] if node.kind == "variable" and node.text not in _CONSTANTS else []
        waiting += reversed(node.parts)
    return names
