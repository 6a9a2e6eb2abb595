"""The tip of a remote branch: read it, commit on top of it, and push.

Nothing is checked out, so the repository's links, attributes and ignore rules have no say in what is read or written.
"""

import io
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from activities.targets.git.program import ACCESS_REFUSED, REMOTE, GitError, GitProgram, cause
from briefing.phrases import Phrase

_FETCHED = "refs/heads/fetched"
_DRAFT = "refs/heads/draft"
_REJECTED = re.compile(rb"^!\t\S+\t\[(?:remote )?rejected\](?: \(([a-z -]+)\)$)?", re.MULTILINE)


class RemoteBranch:
    """Any method may raise GitError."""

    def __init__(self, git: GitProgram, name: str) -> None:
        self._git = git
        self._ref = f"refs/heads/{name}"
        self.tip: str | None = None
        """None while the remote has no such branch."""
        self.files: dict[str, str] = {}
        """Each path, with the id of its content."""

    def fetch(self) -> None:
        options = ("--quiet", "--depth=1", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        done = self._git.run("fetch", *options, REMOTE, f"+{self._ref}:{_FETCHED}")
        if done.returncode and b"couldn't find remote ref" in done.stderr:
            self.tip, self.files = None, {}
        elif done.returncode:
            raise GitError(cause(done))
        else:
            self.tip = self._git.output("rev-parse", _FETCHED).decode().strip()
            listing = self._git.output("ls-tree", "-r", "-z", self.tip).decode(errors="replace")
            entries = (entry.split("\t", 1) for entry in listing.split("\0") if entry)
            self.files = {path: about.split()[2] for about, path in entries}

    def names(self, folder: str) -> list[str]:
        """Of the files directly in `folder`."""
        return [path.rpartition("/")[2] for path in self.files if path.rpartition("/")[0] == folder]

    def read(self, folder: str, suffix: str) -> dict[str, bytes]:
        """The files directly in `folder` that end with `suffix`, by name."""
        paths = [f"{folder}/{name}" for name in self.names(folder) if name.endswith(suffix)]
        if not paths:
            return {}
        wanted = "".join(f"{self.files[path]}\n" for path in paths).encode()
        stream, contents = io.BytesIO(self._git.output("cat-file", "--batch", given=wanted)), {}
        for path in paths:
            size = int(stream.readline().split()[2])
            contents[path.rpartition("/")[2]] = stream.read(size + 1)[:-1]
        return contents

    def commit(self, files: Mapping[str, bytes | None], message: str, author: tuple[str, str]) -> bool:
        """Makes the commit that `push` sends, without the files that are None. False if it would change nothing."""
        for folder in {str(parent) for path in files for parent in PurePosixPath(path).parents} & set(self.files):
            raise GitError(Phrase("{folder} is in the repository, and is not a folder", folder))
        name, address = re.sub("[<>]", "", author[0]) or author[1], author[1]
        script = [f"reset {_DRAFT}\ncommit {_DRAFT}\ncommitter {name} <{address}> {int(time.time())} +0000\n".encode()]
        script += [_data(message.encode()), f"from {self.tip}\n".encode() if self.tip else b""]
        script += [_change(path, content) for path, content in files.items()]
        # --force lets the scratch repository's own draft be replaced after a lost race.
        self._git.output("fast-import", "--quiet", "--force", given=b"".join(script))
        return not self.tip or bool(self._git.output("diff-tree", "--name-only", self.tip, _DRAFT))

    def push(self, *options: str) -> str | None:
        """None if the remote took the commit, or why it certainly did not. After GitError, it may have."""
        done = self._git.run("push", "--porcelain", "--no-verify", *options, REMOTE, f"{_DRAFT}:{self._ref}")
        if done.returncode == 0:
            return None
        if rejected := _REJECTED.search(done.stdout):
            return Phrase("the remote refused the push ({why})", (rejected[1] or b"rejected").decode())
        if cause(done) == ACCESS_REFUSED:
            return ACCESS_REFUSED
        raise GitError(cause(done))


@contextmanager
def fetched(url: str, name: str, seconds: float) -> Iterator[RemoteBranch]:
    with TemporaryDirectory(prefix="nightdesk-git-", ignore_cleanup_errors=True) as scratch:
        git = GitProgram(Path(scratch), url, seconds)
        git.output("init", "--quiet", "--bare", "--template=")
        branch = RemoteBranch(git, name)
        branch.fetch()
        yield branch


def _change(path: str, content: bytes | None) -> bytes:
    return f"D {path}\n".encode() if content is None else f"M 100644 inline {path}\n".encode() + _data(content)


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)
