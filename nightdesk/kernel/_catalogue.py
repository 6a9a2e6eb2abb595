"""The workflows that a process has: from NIGHTDESK_WORKFLOWS, and the entry-point group `nightdesk.workflows`."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractAsyncContextManager
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

from temporalio.client import Client

from briefing.failure import BadInput
from kernel import plain, source
from kernel.definitions import Definition
from kernel.errors import Conflict, NotFound
from store.database import Database
from store.workspace import Workspace


class Catalogue:
    def __init__(self, given: Iterable[object]) -> None:
        """Each is a definition, or a module that has some. The children that they name come with them."""
        self.definitions: dict[str, Definition[Any]] = {}
        queue = [definition for each in given for definition in _definitions_in(each)]
        for definition in queue:
            if definition.reference not in self.definitions:
                _check(definition)
                queue += (each for each in source.named_by(definition.script) if isinstance(each, Definition))
            if self.definitions.setdefault(definition.reference, definition).manifest != definition.manifest:
                raise Conflict(f"two different workflows are both declared as {definition.reference}")

    @classmethod
    def of(cls, workspace: Workspace) -> "Catalogue":
        names = [name.strip() for name in (workspace.workflows or "").split(",") if name.strip()]
        modules = [_imported(name, workspace) for name in names]
        if empty := [name for name, module in zip(names, modules, strict=True) if not any(_definitions_in(module))]:
            raise BadInput(f"NIGHTDESK_WORKFLOWS: {empty[0]} declares no @workflow")
        return cls([*modules, *(each.load() for each in entry_points(group="nightdesk.workflows"))])

    def resolve(self, name: str) -> Definition[Any]:
        """`key@version`, or `key` for the highest version here."""
        fitting = [each for each in self.definitions.values() if name in (each.reference, each.key)]
        if not fitting:
            there = ", ".join(sorted(self.definitions)) or "none. Name their modules in NIGHTDESK_WORKFLOWS"
            raise NotFound(f"no such workflow: {name!r}. This process has {there}")
        return max(fitting, key=lambda each: each.version)

    def worker(self, client: Client, workspace: Workspace, database: Database) -> AbstractAsyncContextManager[None]:
        from worker import running_scripts  # Slow to import, and a process that is only a client never needs it.

        return running_scripts(client, workspace, database, self.definitions.values())


def _definitions_in(given: object) -> Iterator[Definition[Any]]:
    members = vars(given).values() if isinstance(given, ModuleType) else [given]
    return (each for each in members if isinstance(each, Definition))


def _check(definition: Definition[Any]) -> None:
    if hazards := list(source.hazards(definition.script)):
        raise BadInput("\n".join(hazards))
    try:
        plain.schema_of(definition.input), plain.schema_of(definition.output)
    except Exception as error:
        raise BadInput(f"the types of {definition.reference} cannot be used: {str(error).splitlines()[0]}") from error


def _imported(name: str, workspace: Workspace) -> ModuleType:
    """A module's name, or the path of its file. Either may be relative to the workspace."""
    file = workspace.resolve(name) if name.endswith(".py") else None
    if file and not file.is_file():
        raise BadInput(f"NIGHTDESK_WORKFLOWS: there is no file {file}")
    if (folder := str(file.parent if file else workspace.home)) not in sys.path:
        sys.path.append(folder)
    try:
        module = import_module(file.stem if file else name)
    except Exception as error:
        raise BadInput(f"NIGHTDESK_WORKFLOWS: {name} could not be imported: {type(error).__name__}: {error}") from error
    meant = file or workspace.home / f"{name}.py"
    if meant.is_file() and not (module.__file__ and Path(module.__file__).samefile(meant)):
        raise BadInput(f"NIGHTDESK_WORKFLOWS: another module is called {module.__name__}, so rename {meant}")
    return module
