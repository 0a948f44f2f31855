"""A folder beside the project, and the kernel's word on whether any process touched it."""

import ctypes
import os
import struct
from contextlib import suppress

import tomli_w

from tests.support.project import memory_data

SECRET = "text-from-outside"
# Modified, attributes changed, opened, moved from, moved to, created, deleted.
_TOUCHES = 0x2 | 0x4 | 0x20 | 0x40 | 0x80 | 0x100 | 0x200
_CONTENTS = {
    "file": f"BAD {SECRET}\n",
    "file.json": f'{{"project_id": "{SECRET}"}}',
    "memory.toml": tomli_w.dumps(memory_data("from/outside", body=SECRET)),
    "rule.md": f"---\npaths: ['src/**']\n---\n{SECRET}\n",
    "footprint.jsonl": '{"type":"start"}\n',
}


class Outside:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name, text in _CONTENTS.items():
            (folder / name).write_text(text)
        libc = ctypes.CDLL(None)
        self.events = libc.inotify_init1(os.O_NONBLOCK)
        assert libc.inotify_add_watch(self.events, bytes(folder), _TOUCHES) >= 0

    def touched(self):
        """The names opened or changed since the last call; "." is the folder itself."""
        data, names = b"", []
        with suppress(BlockingIOError):
            data = os.read(self.events, 1 << 20)
        while data:
            end = 16 + struct.unpack("iIII", data[:16])[3]
            names.append(data[16:end].rstrip(b"\0").decode() or ".")
            data = data[end:]
        return names

    def close(self):
        os.close(self.events)
