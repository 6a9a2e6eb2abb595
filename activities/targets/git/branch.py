"""The tip of a remote branch: read it, commit on top of it, and push.

Git runs in a scratch repository, by a deadline, with no prompt and no credential in its arguments or on disk.
"""

import io
import os
import re
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

from briefing.phrases import Phrase

REMOTE = "nightdesk-target"
_FETCHED = "refs/heads/fetched"
_DRAFT = "refs/heads/draft"
_REJECTED = re.compile(rb"^!\t\S+\t\[(?:remote )?rejected\](?: \(([a-z -]+)\)$)?", re.MULTILINE)

# Any other of git's variables could point it at another repository, or trace a credential into a file.
_INHERITED = ("GIT_SSH", "GIT_SSL_", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
_FIXED = {
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "LC_ALL": "C",
}
_CREDENTIAL_HELPER = r"""!f() { printf 'username=%s\npassword=%s\n' "$REMOTE_USER" "$REMOTE_PASSWORD"; }; f"""

ACCESS_REFUSED = Phrase("the remote refused access: check the credentials and their permissions")
# git's own messages repeat the address, so they are recognised and never passed on.
_CAUSES = {
    r"Authentication failed|could not read (Username|Password)|Permission (denied|to)|error: 40[13]": ACCESS_REFUSED,
    r"Host key verification failed": Phrase("the host's ssh key is not in the worker's known_hosts"),
    r"not found|does not appear to be a git repository": Phrase("there is no repository at that address"),
    r"Could not resolve": Phrase("the host's name could not be resolved"),
    r"Failed to connect|Couldn't connect|Connection refused|unable to connect": Phrase("could not connect"),
    r"certificate": Phrase("the host's certificate could not be verified"),
    r"dubious ownership": Phrase("the repository belongs to another user: add it to git's safe.directory"),
    r"No space left": Phrase("the disk is full"),
}


class GitError(Exception):
    """The message says why, and holds nothing of the address."""


class GitProgram:
    def __init__(self, scratch: Path, url: str, seconds: float) -> None:
        self._scratch = scratch
        self._environment = _environment(url)
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def output(self, *arguments: str, given: bytes = b"") -> bytes:
        done = self.run(*arguments, given=given)
        if done.returncode:
            raise GitError(cause(done))
        return done.stdout

    def run(self, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """Raises GitError if git cannot be started, or is still running at the deadline."""
        try:
            # In a session of its own, ssh has no terminal to prompt on, and git's children can be stopped with it.
            process = subprocess.Popen(
                ["git", f"--git-dir={self._scratch}", *arguments],
                cwd=self._scratch,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise GitError(Phrase("git could not be started on the worker: {error}", error.strerror)) from None
        with process:
            try:
                output, errors = process.communicate(given, self._deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                _stop(process)
                late = Phrase("git {command} did not finish within {seconds:g} s", arguments[0], self._seconds)
                raise GitError(late) from None
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)


def cause(failed: subprocess.CompletedProcess[bytes]) -> str:
    errors = failed.stderr.decode(errors="replace")
    known = (words for pattern, words in _CAUSES.items() if re.search(pattern, errors))
    command, status = failed.args[0], failed.returncode
    return next(known, Phrase("git {command} failed with status {status}: try it by hand to see why", command, status))


def _stop(process: subprocess.Popen[bytes]) -> None:
    # Asked first, since a repository on this machine would otherwise be left with its branch locked.
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(1)
            return
        os.killpg(process.pid, signal.SIGKILL)


def _environment(url: str) -> dict[str, str]:
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith("GIT_") or name.startswith(_INHERITED)
    }
    config = {"gc.auto": "0", "maintenance.auto": "false"}
    if url.lower().startswith(("http://", "https://")) and "@" in (parts := urlsplit(url)).netloc:
        # git hands the address to its transport as an argument, so the credentials go another way.
        host = parts.netloc.rpartition("@")[2]
        url = parts._replace(netloc=host).geturl()
        variables |= {"REMOTE_USER": unquote(parts.username or ""), "REMOTE_PASSWORD": unquote(parts.password or "")}
        # The empty helper drops the user's own, which might save them. Ours answers no host that a redirect names.
        config |= {"credential.helper": "", f"credential.{parts.scheme}://{host}.helper": _CREDENTIAL_HELPER}
    config[f"remote.{REMOTE}.url"] = url
    for index, (key, value) in enumerate(config.items()):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables | _FIXED | {"GIT_CONFIG_COUNT": str(len(config))}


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
