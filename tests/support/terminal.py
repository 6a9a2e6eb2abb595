"""A real pseudo-terminal for commands that ask."""

import os
import pty
import re


class Terminal:
    def __enter__(self):
        self._ours, self._theirs = pty.openpty()
        self.streams = dict.fromkeys(("stdin", "stdout", "stderr"), self._theirs)
        return self

    def __exit__(self, *_):
        os.close(self._ours)
        os.close(self._theirs)

    def read_until(self, text):
        seen = b""
        while text.encode() not in seen:
            seen += os.read(self._ours, 65536)
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", seen.decode(errors="replace"))

    def type(self, line):
        os.write(self._ours, f"{line}\n".encode())
