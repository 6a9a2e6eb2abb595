"""A real bare repository, reached by its path or over HTTP, and another person who pushes to it."""

import base64
import io
import os
import subprocess
import tarfile
from email.parser import BytesHeaderParser

from tests.support.server import Reply, Server


def git(folder, *arguments):
    identity = ["-c", "user.name=Editor", "-c", "user.email=editor@example.org"]
    return subprocess.run(["git", *identity, *arguments], cwd=folder, capture_output=True, check=True).stdout


class Remote:
    def __init__(self, path):
        self.path = path
        git(path.parent, "init", "--bare", path.name)

    def git(self, *arguments):
        return git(self.path, *arguments).decode()

    def subjects(self, branch="gh-pages"):
        return self.git("log", "--reverse", "--format=%s", branch).splitlines()

    def files(self, branch="gh-pages"):
        if not self.git("branch", "--list", branch):
            return {}
        with tarfile.open(fileobj=io.BytesIO(git(self.path, "archive", branch))) as archive:
            return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}

    def texts(self, suffix="", branch="gh-pages"):
        return [content.decode() for name, content in self.files(branch).items() if name.endswith(suffix)]

    def push_by_hand(self, files, *, onto=None, branch="gh-pages"):
        work = self.path.with_name("by-hand")
        git(work.parent, "init", work.name)
        if onto:
            git(work, "pull", self.path, onto)
        for name, text in files.items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_text(text)
        git(work, "add", "--all", "--force")
        git(work, "commit", "--message", "By hand")
        git(work, "push", self.path, f"HEAD:refs/heads/{branch}")

    def hook(self, name, script):
        path = self.path / "hooks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)


class Forge(Server):
    """git's own HTTP backend behind a password. Anyone may read."""

    def __init__(self, remote, credentials):
        super().__init__()
        self._remote = remote
        self._authorization = "Basic " + base64.b64encode(credentials.encode()).decode()

    def answer(self, request):
        if "receive-pack" in request.path and request.headers["Authorization"] != self._authorization:
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="forge"'})
        path, _, query = request.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self._remote.path.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REMOTE_USER": "desk",
            "REQUEST_METHOD": request.method,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=request.body, env=variables, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(BytesHeaderParser().parsebytes(head))
        return Reply(body, int(headers.pop("Status", "200")[:3]), headers)
