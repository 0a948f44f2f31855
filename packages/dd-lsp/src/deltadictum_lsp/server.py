"""The server's state: open buffers, their projects, and the diagnostics last sent for each."""

import asyncio
import time
from pathlib import Path

from attrs import define
from lsprotocol import types
from pygls.capabilities import get_capability  # type: ignore[attr-defined]
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from deltadictum_core.api.sources import personal_root
from deltadictum_core.api.system import absolute, find_root, is_dd_file, nearest_root, relative
from deltadictum_lsp import __version__
from deltadictum_lsp.code.diagnostics import diagnose
from deltadictum_lsp.code.markup import plain
from deltadictum_lsp.options import Options, read_options
from deltadictum_lsp.workspace.document import Document
from deltadictum_lsp.workspace.project import OpenProject
from deltadictum_lsp.workspace.text import Text

_POLL_SECONDS = 1
_COMPANION_SECONDS = 5


@define
class Buffer:
    """`document` is None outside a project. `judged` is the one that `diagnostics` came from."""

    uri: str
    language: str
    version: int
    text: Text
    document: Document | None = None
    judged: Document | None = None
    diagnostics: list[types.Diagnostic] | None = None
    timer: asyncio.TimerHandle | None = None
    next_companion_look: float = 0


def _local_path(uri: str) -> str | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return absolute(path, path) if path else None


def _root_of(path: str) -> str | None:
    """A memory's file belongs to its own source, at which its globs start."""
    if path.rpartition("/")[0] == f"{personal_root()}/memories":
        return personal_root()
    return nearest_root(path) if is_dd_file(path) else find_root(path)


class Server(LanguageServer):
    def __init__(self) -> None:
        # pygls misplaces an incremental change that follows a form feed.
        super().__init__("deltadictum", __version__, types.TextDocumentSyncKind.Full)
        self.options = self.initial_options = Options()
        self.client_name = ""
        self.buffers: dict[str, Buffer] = {}
        self._projects: dict[str, OpenProject] = {}
        self._warned: set[str] = set()
        self._redraw_due = False

    def supports(self, capability: str) -> bool:
        return bool(get_capability(self.client_capabilities, capability))

    @property
    def reads_markdown(self) -> bool:
        formats = get_capability(self.client_capabilities, "text_document.hover.content_format")
        return types.MarkupKind.Markdown in (formats or ())

    @property
    def opens_files(self) -> bool:
        """Whether the editor can be asked to open a file. Helix can, but does not say so."""
        return self.supports("window.show_document.support") or self.client_name == "helix"

    @property
    def _wants_changes(self) -> bool:
        """The VS Code extension asks to be told, for its status bar."""
        experimental = self.client_capabilities.experimental
        return isinstance(experimental, dict) and bool(experimental.get("deltadictumChanged"))

    def tell(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(type=level, message=plain(message)))

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.tell(message, types.MessageType.Warning)

    def configure(self, settings: object) -> None:
        self.options, faults = read_options(settings, self.initial_options)
        if faults:
            self._warn_once(f"DD ignores some editor settings: {'; '.join(faults)}.")

    def text_of(self, uri: str) -> Text:
        encoding = types.PositionEncodingKind(self.workspace.position_encoding or "utf-16")
        return Text(self.workspace.get_text_document(uri).source, encoding.value)

    def _project(self, path: str) -> OpenProject | None:
        if (root := _root_of(path)) is None:
            return None
        project = self._projects[root] = self._projects.get(root) or OpenProject(Path(root))
        project.meet(path)
        project.refresh()
        if project.fault:
            self._warn_once(f"DD cannot read the memories of {root}: {project.fault}.")
        return project

    def _workspace_paths(self) -> list[str]:
        folders = [folder.uri for folder in self.workspace.folders.values()]
        uris = [*(folders or [self.workspace.root_uri or ""]), *self.buffers]
        return [path for uri in uris if (path := _local_path(uri))]

    def projects(self) -> list[OpenProject]:
        """The projects of the workspace's folders and of the open files."""
        found = [self._project(root) for it in self._workspace_paths() if (root := find_root(it))]
        return list(dict.fromkeys(project for project in found if project))

    def document(self, uri: str) -> Document | None:
        """An open buffer as it stands now in its project, if it has one."""
        buffer, path = self.buffers.get(uri), _local_path(uri)
        if buffer is None or path is None:
            return None
        project, known = self._project(path), buffer.document
        if project is None:
            buffer.document = None
        elif known and known.project is project and known.generation == project.generation:
            known.text = buffer.text
        else:
            name = relative(path, project.root.as_posix()) or ""
            buffer.document = Document(uri, project, name, buffer.text, buffer.language)
        self._redraw_due |= buffer.document is not known and buffer.diagnostics is not None
        return buffer.document

    def diagnostics(self, uri: str) -> list[types.Diagnostic]:
        """What the editor shows for the buffer, without waiting for typing to pause."""
        buffer = self.buffers[uri]
        if buffer.timer or buffer.judged is not buffer.document:
            self.publish(buffer)
        return buffer.diagnostics or []

    def publish_soon(self, buffer: Buffer) -> None:
        if buffer.timer:
            buffer.timer.cancel()
        delay = self.options.debounce_ms / 1000
        buffer.timer = asyncio.get_running_loop().call_later(delay, self.publish, buffer)

    def publish(self, buffer: Buffer, *, even_unchanged: bool = True) -> None:
        if buffer.timer:
            buffer.timer.cancel()
        self._forget_handled_notifications()
        buffer.timer, buffer.judged = None, self.document(buffer.uri)
        found = diagnose(buffer.judged, self.options) if buffer.judged else []
        if even_unchanged or found != buffer.diagnostics:
            buffer.diagnostics = found
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(
                    uri=buffer.uri, diagnostics=found, version=buffer.version
                )
            )

    def _forget_handled_notifications(self) -> None:
        """Drop the future that pygls keeps for each notification, about 3 KB a keystroke."""
        futures = getattr(self.protocol, "_request_futures", {})
        for key in [key for key, future in futures.items() if future.done()]:
            del futures[key]

    def close(self, uri: str) -> None:
        if (buffer := self.buffers.pop(uri, None)) and buffer.timer:
            buffer.timer.cancel()
        cleared = types.PublishDiagnosticsParams(uri=uri, diagnostics=[])
        self.text_document_publish_diagnostics(cleared)
        in_use = {find(path) for path in self._workspace_paths() for find in (find_root, _root_of)}
        self._projects = {root: each for root, each in self._projects.items() if root in in_use}

    def files_changed(self, saved: str = "") -> None:
        """Check every buffer again, since any file can be another's companion or evidence."""
        for project in self._projects.values():
            project.refresh(files_changed=True)
        if saved in self.buffers:
            self.publish(self.buffers[saved])
        self.catch_up(everything=True)

    def catch_up(self, *, everything: bool = False) -> None:
        """Show the buffers whose project changed as they now are."""
        behind = [b for b in self.buffers.values() if self.document(b.uri) is not b.judged]
        for buffer in self.buffers.values() if everything else behind:
            self.publish(buffer, even_unchanged=False)
        if self._redraw_due or everything:
            self._redraw()

    def _redraw(self) -> None:
        self._redraw_due = False
        if self._wants_changes:
            self.protocol.notify("deltadictum/changed", {})
        if self.supports("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)
        if self.supports("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)

    def poll(self) -> None:
        """Look for changes each second, since editors miss ignored files or watch none at all."""
        asyncio.get_running_loop().call_later(_POLL_SECONDS, self.poll)
        self.catch_up()
        for buffer in self.buffers.values():
            self._look_for_companion(buffer)

    def _look_for_companion(self, buffer: Buffer) -> None:
        """The file that an `also_change` finding asks for may be changed outside the editor."""
        if buffer.judged and buffer.diagnostics and time.monotonic() > buffer.next_companion_look:
            buffer.next_companion_look = time.monotonic() + _COMPANION_SECONDS
            if buffer.judged.checker.missing_companions():
                buffer.judged.checker.missing_companions(afresh=True)
                self.publish(buffer, even_unchanged=False)
