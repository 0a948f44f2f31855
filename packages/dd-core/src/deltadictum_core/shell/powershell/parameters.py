"""The cmdlets that DD knows, and which of their parameters each argument goes to."""

from deltadictum_core.shell.steps import UNKNOWN

# A parameter's name as typed, or else empty, and its values. A name without a colon has none.
Argument = tuple[str, list[str] | None]

_PATHS = "LiteralPath Filter Include Exclude Credential"
_CONTENT = f"{_PATHS} Encoding Stream"
_CHANGE = "Force PassThru WhatIf Confirm"
_WEB = "OutFile InFile Method Headers Body ContentType TimeoutSec UserAgent Proxy Credential"
_COMMON_VALUED = (
    "ErrorAction WarningAction InformationAction ProgressAction ErrorVariable WarningVariable"
    " InformationVariable OutVariable OutBuffer PipelineVariable"
)

# Each cmdlet's aliases, then its parameters: by position, others with a value, and switches.
CMDLETS = {
    "Get-Content": (
        "gc cat type",
        "Path",
        f"TotalCount Tail ReadCount Delimiter {_CONTENT}",
        "Raw Wait Force AsByteStream",
    ),
    "Set-Content": ("", "Path Value", _CONTENT, f"NoNewline AsByteStream {_CHANGE}"),
    "Add-Content": ("ac", "Path Value", _CONTENT, f"NoNewline AsByteStream {_CHANGE}"),
    "Clear-Content": ("clc", "Path", f"{_PATHS} Stream", "Force WhatIf Confirm"),
    "Out-File": (
        "",
        "FilePath Encoding",
        "LiteralPath Width InputObject",
        "Append Force NoClobber NoNewline WhatIf Confirm",
    ),
    "Tee-Object": ("tee", "FilePath", "LiteralPath Variable InputObject Encoding", "Append"),
    "New-Item": ("ni", "Path", "Name ItemType Value Credential", "Force WhatIf Confirm"),
    "mkdir": ("md", "Path", "Name Value Credential", "Force WhatIf Confirm"),
    "Remove-Item": (
        "ri rm del erase rd rmdir",
        "Path",
        f"{_PATHS} Stream",
        "Recurse Force WhatIf Confirm",
    ),
    "Copy-Item": (
        "cpi cp copy",
        "Path Destination",
        f"{_PATHS} FromSession ToSession",
        f"Recurse Container {_CHANGE}",
    ),
    "Move-Item": ("mi mv move", "Path Destination", _PATHS, _CHANGE),
    "Rename-Item": ("rni ren", "Path NewName", "LiteralPath Credential", _CHANGE),
    "Get-ChildItem": (
        "gci ls dir",
        "Path Filter",
        "LiteralPath Include Exclude Depth Attributes",
        "Recurse Force Name File Directory Hidden ReadOnly System FollowSymlink",
    ),
    "Get-Item": ("gi", "Path", f"{_PATHS} Stream", "Force"),
    "Select-String": (
        "sls",
        "Pattern Path",
        "LiteralPath Include Exclude Context Encoding InputObject Culture",
        "SimpleMatch CaseSensitive Quiet List NotMatch AllMatches Raw NoEmphasis",
    ),
    "Get-FileHash": ("", "Path Algorithm", "LiteralPath InputStream", ""),
    "Format-Hex": ("fhx", "Path", "LiteralPath InputObject Encoding Count Offset", "Raw"),
    "Import-Csv": ("ipcsv", "Path Delimiter", "LiteralPath Header Encoding", "UseCulture"),
    "Export-Csv": (
        "epcsv",
        "Path Delimiter",
        "LiteralPath InputObject Encoding QuoteFields UseQuotes",
        "Append Force NoClobber NoTypeInformation NoHeader UseCulture WhatIf Confirm",
    ),
    "Invoke-WebRequest": ("iwr", "Uri", _WEB, "UseBasicParsing PassThru"),
    "Invoke-RestMethod": ("irm", "Uri", _WEB, "UseBasicParsing PassThru"),
    "Set-Location": ("sl cd chdir", "Path", "LiteralPath StackName", "PassThru"),
    "Push-Location": ("pushd", "Path", "LiteralPath StackName", "PassThru"),
    "Pop-Location": ("popd", "", "StackName", "PassThru"),
    "Get-Location": ("gl pwd", "", "", ""),
    "Join-Path": ("", "Path ChildPath AdditionalChildPath", "Credential", "Resolve"),
    "Split-Path": ("", "Path", "LiteralPath", "Parent Leaf LeafBase Extension Qualifier Resolve"),
    "Resolve-Path": ("rvpa", "Path", "LiteralPath Credential", "Relative"),
    "Convert-Path": ("cvpa", "Path", "LiteralPath", ""),
    "Write-Output": ("echo write", "InputObject", "", "NoEnumerate"),
    "Write-Host": ("", "Object", "Separator ForegroundColor BackgroundColor", "NoNewline"),
    "Select-Object": (
        "select",
        "Property",
        "First Last Skip SkipLast Index ExpandProperty ExcludeProperty InputObject",
        "Unique Wait",
    ),
    "ForEach-Object": ("foreach %", "Process", "Begin End Parallel ThrottleLimit InputObject", ""),
    "Where-Object": ("where ?", "FilterScript", "", ""),
    "Sort-Object": ("sort", "Property", "Top Bottom", "Descending Unique Stable CaseSensitive"),
    "Out-Null": ("", "", "", ""),
    "Out-String": ("", "", "Width InputObject", "Stream NoNewline"),
    "Out-Host": ("oh", "", "InputObject", "Paging"),
    "Start-Sleep": ("sleep", "Seconds", "Milliseconds", ""),
    "Invoke-Expression": ("iex", "Command", "", ""),
    "Invoke-Command": (
        "icm",
        "ScriptBlock",
        "ComputerName HostName Session ContainerId VMName ArgumentList Credential",
        "",
    ),
    "Start-Process": (
        "saps start",
        "FilePath ArgumentList",
        "WorkingDirectory WindowStyle Verb RedirectStandardOutput RedirectStandardError"
        " RedirectStandardInput Credential Environment",
        "Wait NoNewWindow PassThru WhatIf Confirm",
    ),
    "Stop-Process": ("spps kill", "Id", "Name InputObject", _CHANGE),
}
_NAMES = {
    name: cmdlet
    for cmdlet, (aliases, *_) in CMDLETS.items()
    for name in (cmdlet.lower(), *aliases.split())
}
# Other names of parameters. Each counts only for a cmdlet that has the parameter.
_ALIASES = {
    "LiteralPath": ("pspath", "lp"),
    "FilePath": ("path",),
    "TotalCount": ("head", "first"),
    "Tail": ("last",),
    "ItemType": ("type",),
    "Value": ("target",),
    "Recurse": ("s",),
    "ArgumentList": ("args",),
    "ErrorAction": ("ea",),
    "WarningAction": ("wa",),
    "ErrorVariable": ("ev",),
    "OutVariable": ("ov",),
    "WhatIf": ("wi",),
    "Confirm": ("cf",),
}
PRINTERS = ("write-error", "write-warning", "write-verbose", "write-debug", "write-information")
# The values of these are only printed, written or searched for.
TEXTS = ("InputObject", "Object", "Value", "Pattern")
# The file system adds these to a cmdlet, whose own win an abbreviation: `-r` is `-Recurse`.
_OF_FILES = ("ReadOnly", "File", "Directory", "Raw", "Encoding", "Stream", "Wait", "Delimiter")
# These take all the arguments that are left.
_REMAINING = ("InputObject", "Object", "AdditionalChildPath", "Process")


def cmdlet_named(name: str) -> str:
    """The usual spelling of the cmdlet that a name or an alias stands for; empty if unknown."""
    return _NAMES.get(name.lower().removeprefix("microsoft.powershell.management\\"), "")


class Binding:
    """A cmdlet's arguments by parameter. It is not `exact` if PowerShell would reject some.

    `places` has the parameter of each argument, and `words` the call with names spelt in full
    and without TEXTS.
    """

    def __init__(self, cmdlet: str, arguments: list[Argument]) -> None:
        _, positional, valued, switches = (names.split() for names in CMDLETS[cmdlet])
        self.given: dict[str, list[str]] = {}
        self.places = [""] * len(arguments)
        self.words = [cmdlet]
        self.exact = True
        own = positional + valued + switches
        switches += ["Verbose", "Debug"]
        waiting, unnamed = "", []
        spelt: dict[int, tuple[str, list[str]]] = {}
        for at, (typed, values) in enumerate(arguments):
            name = self._parameter(typed[1:].lower(), own) if typed else waiting
            waiting = ""
            if not name and not typed:
                unnamed.append(at)
            elif name in switches and values in (["False"], ["0"]):
                continue
            elif name in switches or not name:
                self.given[name], values = [], None
            elif values is None:
                waiting = name
            else:
                self.given[name], self.places[at] = values, name
            spelt[at] = (f"-{name}" if typed and name else typed, values or [])
        self.exact = self.exact and not waiting
        taken = {*self.given, *(("Path", "FilePath") if self.has("LiteralPath") else ())}
        free = [name for name in positional if name not in taken]
        for at in unnamed:
            if not free:
                self.exact = False
                break
            self.places[at] = free[0] if free[0] in _REMAINING else free.pop(0)
            self.given.setdefault(self.places[at], []).extend(arguments[at][1] or [])
        for at, (name, values) in spelt.items():
            self.words += [*([name] if name else []), *([] if self.places[at] in TEXTS else values)]

    def _parameter(self, typed: str, own: list[str]) -> str:
        """A whole name wins, then the start of one of the cmdlet's own, then of a common one."""
        common = [*_COMMON_VALUED.split(), "Verbose", "Debug"]
        spellings = {name: (name.lower(), *_ALIASES.get(name, ())) for name in own + common}
        found = [name for name in spellings if typed in spellings[name]]
        for names in (own, common):
            found = found or [
                name for name in names if any(it.startswith(typed) for it in spellings[name])
            ]
        found = [name for name in found if name not in _OF_FILES] or found
        self.exact = self.exact and len(found) == 1
        return found[0] if len(found) == 1 else ""

    def has(self, *names: str) -> bool:
        return any(name in self.given for name in names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.given.get(name, ())]

    def value(self, *names: str) -> str:
        """The one value given; empty for none, and unknown for several."""
        values = self.values(*names)
        return UNKNOWN if len(values) > 1 else "".join(values)
