"""Reads a text file of the workspace for a script, whose path may have come from a model."""

import os
from io import BytesIO, TextIOWrapper
from pathlib import Path

from kernel.errors import Refused
from store.workspace import Workspace

MAX_FILE_BYTES = 2**20


def read(workspace: Workspace, path: str) -> str:
    try:
        with _confined(workspace, path).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise Refused(f"{path!r} has more than {MAX_FILE_BYTES:,} bytes")
        return TextIOWrapper(BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise Refused(f"{path!r} is not UTF-8 text") from None
    except (OSError, ValueError) as error:
        raise Refused(f"{path!r:.200} cannot be read: {getattr(error, 'strerror', error)}") from None


def _confined(workspace: Workspace, path: str) -> Path:
    home, state = Path(os.path.realpath(workspace.home)), Path(os.path.realpath(workspace.state))
    file = Path(os.path.realpath(workspace.home / path))
    if not file.is_relative_to(home):
        raise Refused(f"{path!r} is outside the workspace")
    names = [name.casefold() for name in file.relative_to(home).parts]
    # By name too, for a file system that ignores case and for a workspace inside this one.
    if file.is_relative_to(state) or workspace.state.name in names:
        raise Refused(f"{path!r} is part of Nightdesk's own state")
    if any(name.startswith(".") for name in names) or names[-1:] == ["policy.yaml"] or file.suffix.casefold() == ".env":
        raise Refused(f"{path!r} is a hidden file, a policy or an .env file, and may hold a password")
    if not file.is_file():  # Opening a pipe would wait for ever.
        raise Refused(f"the workspace has no file {path!r}")
    return file
