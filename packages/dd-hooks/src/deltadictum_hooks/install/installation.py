"""Where DD is installed for one harness: in a checkout, or in the user's home."""

from pathlib import Path

from attrs import frozen

from deltadictum_core.api.extensions import Json, marked_groups, read_settings
from deltadictum_core.api.git import git_text
from deltadictum_core.api.system import DDError, absolute, inside
from deltadictum_hooks.install import exclude, shared_file
from deltadictum_hooks.install.hosts import Host
from deltadictum_hooks.install.launcher import MARKER, hook_groups
from deltadictum_hooks.install.plugin import plugin_settings


@frozen
class Installation:
    """A harness's files in the checkout at `root`, or in the user's home if `root` is None."""

    host: Host
    root: Path | None = None

    @property
    def folder(self) -> Path:
        return self.root / self.host.folder if self.root else self.host.user_folder()

    @property
    def settings_file(self) -> Path:
        return self.file(self.host.project_file if self.root else self.host.user_file)

    @property
    def install_line(self) -> str:
        return self.host.install_line(user=self.root is None)

    @property
    def trust_step(self) -> str:
        return self.host.trust_step if self.root or self.host.trusts_each_handler else ""

    def file(self, name: str) -> Path:
        path = self.folder / name
        if not self.may_write(path):
            raise DDError(
                f"{path} leads out of the project through a symbolic link: "
                f"remove the link, or run `{self.host.install_line(user=True)}`."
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
        """Whether the settings file is the team's; see `shared_file`."""
        return self.host.committed_by_teams and self.is_tracked()

    def wanted_groups(self) -> dict[str, Json]:
        return (shared_file.portable_groups if self.is_shared() else hook_groups)(self.host)

    def script_file(self) -> Path | None:
        """Where the handlers of a shared file find this machine's command."""
        may_have = self.root and self.host.committed_by_teams
        return shared_file.script_file(self.host, self.root) if self.root and may_have else None

    def is_usable(self) -> bool:
        """Whether DD could have been installed here: the folder is no file, and no link outward."""
        return self.may_write(self.folder) and not self.folder.is_file()

    def is_installed(self) -> bool:
        """A teammate's handlers in a shared file are no installation on this machine."""
        groups = self.installed_groups()
        if groups and groups == shared_file.portable_groups(self.host):
            return bool((script := self.script_file()) and script.exists())
        return bool(groups)

    def has_inbox_rule(self) -> bool:
        permissions = read_settings(self.settings_file).get("permissions")
        allowed = permissions.get("allow") if isinstance(permissions, dict) else None
        return isinstance(allowed, list) and self.host.inbox_rule in allowed

    def installed_groups(self) -> dict[str, Json]:
        read = plugin_settings if self.host.plugin else read_settings
        return marked_groups(read(self.settings_file), MARKER)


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
