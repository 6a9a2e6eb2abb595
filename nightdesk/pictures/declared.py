"""What is declared: the graph in its table, and a script's phases."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from briefing.failure import BadInput
from briefing.run.contract import LAST_NODE, NodeContract, Permission
from kernel.definitions import Definition
from nightdesk.pictures.picture import Picture

_TOLD = {
    Permission.READ_WEB: "reads the web",
    Permission.WRITE_DRAFT: "may call a model",
    Permission.PUBLISH: "plans the effects",
}


def draw(graph: Mapping[str, NodeContract]) -> Picture:
    picture = Picture()
    boxes, entries = {}, {}
    for node in graph.values():
        if node.needs_approval:
            entries[node.name] = picture.box("this revision's digest is approved", shape="gate")
        boxes[node.name] = picture.box(node.name, *(words for need, words in _TOLD.items() if need in node.permissions))
        if node.needs_approval:
            picture.arrow(entries[node.name], boxes[node.name])
    entries = boxes | entries
    for node in graph.values():
        if node.then:
            picture.arrow(boxes[node.name], entries[node.then])
    for node in graph.values():
        if loop := node.loop:
            picture.arrow(boxes[node.name], entries[loop.to], f"{loop.name} loop", "thick")
    # One arrow for them all, since one from each node would hide the rest.
    anywhere = picture.box("any node", shape="note", dashed=True)
    picture.arrow(anywhere, boxes[LAST_NODE], "fails, or leaves nothing to do", "dashed")
    return picture


def draw_phases(definition: Definition[Any]) -> Picture:
    if not definition.phases:
        raise BadInput(f"{definition.reference} declares no phases: give its @workflow a list as `phases`")
    picture = Picture()
    boxes = [picture.box(definition.reference, shape="note"), *map(picture.box, definition.phases)]
    for earlier, later in pairwise(boxes):
        picture.arrow(earlier, later)
    return picture
