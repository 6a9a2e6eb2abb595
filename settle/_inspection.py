"""A frozen view of a settler, with no payload and no handle."""

from dataclasses import dataclass

from settle._core import Core, Need, Result
from settle._graph import ResourceGraph


@dataclass(frozen=True)
class Origin:
    """Where a result was committed. Reuse does not change it."""

    revision: int
    execution: int


@dataclass(frozen=True)
class ResourceState:
    name: str
    required: bool
    running: bool
    failed: bool
    origin: Origin | None


@dataclass(frozen=True)
class Inspection:
    revision: int | None
    disposed: bool
    obligations: tuple[Need, ...]
    """The open conditions and required executions. Required resources are marked in `resources`."""
    resources: tuple[ResourceState, ...]
    output: Origin | None


def inspection_of(core: Core, graph: ResourceGraph) -> Inspection:
    resources = tuple(
        ResourceState(
            name=name,
            required=name in core.required,
            running=node.job is not None and not node.job.ended,
            failed=name in core.failures,
            origin=None if name in core.required else _origin(node.result),
        )
        for name, node in graph.nodes.items()
    )
    return Inspection(core.number or None, core.disposed, tuple(core.needs.values()), resources, _origin(core.output))


def _origin(result: Result | None) -> Origin | None:
    return Origin(result.revision, result.execution) if result else None
