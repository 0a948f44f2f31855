"""Where DD is installed for one harness: in a checkout, or in the user's home."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from deltadictum_core.api.extensions import Json, marked_groups, read_settings
from deltadictum_core.api.git import git_text
from deltadictum_core.api.system import DDError, absolute, inside
from deltadictum_core.api.team import TEAM_MARKER, handler_command
from deltadictum_hooks.install import exclude, shared_file
from deltadictum_hooks.install.hosts import CLAUDE_CODE, Host
from deltadictum_hooks.install.launcher import MARKER, hook_groups
from deltadictum_hooks.install.plugin import plugin_settings
from deltadictum_hooks.install.two_shells import posix_half


@frozen
class Installation:
    """A harness's files in the checkout at `root`, or in the user's home if `root` is None.

    With `team`, they are the files that a team commits.
    """

    host: Host
    root: Path | None = None
    team: bool = False

    @property
    def folder(self) -> Path:
        return self.root / self.host.folder if self.root else self.host.user_folder()

    @property
    def settings_file(self) -> Path:
        if self.root is None:
            return self.file(self.host.user_file)
        return self.file(self.host.team_file if self.team else self.host.project_file)

    @property
    def option(self) -> str:
        """What `install` and `uninstall` are given to mean this installation."""
        return "--team" if self.team else "" if self.root else "--user"

    @property
    def install_line(self) -> str:
        return self.host.install_line(self.option)

    @property
    def trust_step(self) -> str:
        return self.host.trust_step if self.root or self.host.trusts_each_handler else ""

    def file(self, name: str) -> Path:
        path = self.folder / name
        if not self.may_write(path):
            raise DDError(
                f"{path} leads out of the project through a symbolic link: "
                f"remove the link, or run `{self.host.install_line('--user')}`."
            )
        return path

    def may_write(self, path: Path) -> bool:
        """The user's own links are followed anywhere, a repository's only within it."""
        if self.root is None:
            return True
        root = absolute(self.root.as_posix(), self.root.as_posix())
        return inside(root, path.as_posix()) is not None

    def is_tracked(self) -> bool:
        return self.root is not None and exclude.is_tracked(self.root, self.settings_file)

    def is_shared(self) -> bool:
        """Whether the settings file belongs in git; see `shared_file`."""
        return self.team or (self.host.committed_by_teams and self.is_tracked())

    def runs_beside_the_users(self) -> bool:
        """Whether the harness would run this project's hooks as well as those of `--user`."""
        return not self.team and (self.is_shared() or not self.host.runs_duplicates_once)

    def teams(self) -> "Installation | None":
        """The team's installation in the same checkout, if there is one."""
        team = Installation(self.host, self.root, team=True)
        with suppress(DDError):  # A broken file is skipped by the harness too.
            return team if self.root and self.host.team_file and team.is_installed() else None
        return None

    def wanted_groups(self) -> dict[str, Json]:
        if self.team:
            return shared_file.team_groups(self.host, self._source())
        return (shared_file.portable_groups if self.is_shared() else hook_groups)(self.host)

    def _source(self) -> str | None:
        """Where teammates get DD: what `init --source` wrote, or else `install --team`."""
        with suppress(DDError):
            claudes = read_settings(Installation(CLAUDE_CODE, self.root, team=True).settings_file)
            for groups in (marked_groups(claudes, TEAM_MARKER), marked_groups(claudes, MARKER)):
                if source := shared_file.named_source(groups):
                    return source
        return shared_file.named_source(self.installed_groups())

    def script_file(self) -> Path | None:
        """Where the handlers of a shared file find this machine's command."""
        has_one = self.root and self.host.team_file
        return shared_file.script_file(self.host, self.root) if self.root and has_one else None

    def script_text(self) -> str:
        return shared_file.script_text(self.host, self.gives_way_to())

    def gives_way_to(self) -> Path | None:
        """For a team's installation: the settings file with which this person runs DD instead."""
        if not (self.team and self.root):
            return None
        checkouts = project_installations(self.host, self.root)
        for own in [Installation(self.host), *checkouts[: 2 if self.host.reaches_worktrees else 1]]:
            with suppress(DDError):
                if own.is_installed():
                    return own.settings_file
        return None

    def is_usable(self) -> bool:
        """Whether DD could have been installed here: the folder is no file, and no link outward."""
        return self.may_write(self.folder) and not self.folder.is_file()

    def is_broken_without_dd(self) -> bool:
        """Whether the settings file cannot be parsed, and nothing says that DD was ever in it."""
        with suppress(DDError):
            self.installed_groups()
            return False
        if self.root and exclude.was_installed_here(self.root, self.host.name):
            return False
        with suppress(DDError, OSError):  # Saved as UTF-16, the marker would have NULs in it.
            file = self.settings_file
            return file.is_file() and MARKER.encode() not in file.read_bytes().replace(b"\0", b"")
        return False

    def is_installed(self) -> bool:
        """Whether its hooks would run here. A teammate's portable ones need the script."""
        groups = self.installed_groups()
        if self.team != shared_file.are_for_a_team(groups):
            return False
        if groups and has_commands_of(groups, shared_file.portable_groups(self.host)):
            return bool((script := self.script_file()) and script.exists())
        return bool(groups)

    def has_inbox_rule(self) -> bool:
        permissions = read_settings(self.settings_file).get("permissions")
        allowed = permissions.get("allow") if isinstance(permissions, dict) else None
        return isinstance(allowed, list) and self.host.inbox_rule in allowed

    def installed_groups(self) -> dict[str, Json]:
        file, comments = self.settings_file, self.host.allows_comments
        if self.host.plugin:
            return marked_groups(plugin_settings(file), MARKER)
        return marked_groups(read_settings(file, comments=comments), MARKER)


def commands_of(groups: Mapping[str, Json]) -> dict[str, str]:
    """The command of each event."""
    return {
        event: handler_command(group.get("hooks", [group])[0]) for event, group in groups.items()
    }


def has_commands_of(groups: Mapping[str, Json], wanted: Mapping[str, Json]) -> bool:
    """Whether `groups` run what `wanted` do, or only their POSIX halves, as DD 0.1 wrote them."""
    commands = commands_of(wanted)
    halves = {event: posix_half(command) for event, command in commands.items()}
    return commands_of(groups) in (commands, halves)


def project_installations(host: Host, folder: Path) -> list[Installation]:
    """The installations whose hooks a session started in `folder` runs.

    In a linked worktree, Claude Code loads its own settings only at its top, and the main
    checkout's everywhere. Codex loads the main checkout's, if the worktree has a `.codex/` too.
    """
    root = Path(git_text(folder, "rev-parse", "--show-toplevel") or folder)
    return [Installation(host, each) for each in dict.fromkeys([root, *_checkouts(root)[:1]])]


def repository_installations(host: Host, folder: Path) -> list[Installation]:
    """`project_installations`, and those of the repository's other worktrees."""
    here = [each.root for each in project_installations(host, folder)]
    return [Installation(host, each) for each in dict.fromkeys([*here, *_checkouts(folder)])]


def _checkouts(folder: Path) -> list[Path]:
    """The main checkout, unless the repository is bare, then the linked ones."""
    listing = git_text(folder, "worktree", "list", "--porcelain")
    lines = [line for line in listing.split("\n") if line.startswith("worktree ")]
    roots = [Path(line.removeprefix("worktree ")) for line in lines]
    return [root for root in roots if (root / ".git").exists()]
