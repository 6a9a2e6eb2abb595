"""Draws the tables and diagrams of docs/design.md from the live ones. Run it to bring the page up to date."""

import re
from collections import defaultdict
from pathlib import Path

from briefing import status
from settle import effects
from workflows.graph import GRAPH

PAGE = Path(__file__).parent.parent / "docs/design.md"


def graph():
    rows = [
        f"| `{node.name}` | {', '.join(node.reads)} | {', '.join(node.writes)} | {', '.join(node.permissions)} |"
        for node in GRAPH.values()
    ]
    return "\n".join(["| Node | Reads | Writes | Permissions |", "|---|---|---|---|", *rows])


def states(transitions, leaving_out=()):
    causes = defaultdict(list)
    for (start, cause), end in transitions.items():
        if cause not in leaving_out:
            causes[start, end].append(cause.replace("_", " "))
    edges = [f"    {start} --> {end}: {', '.join(names)}" for (start, end), names in causes.items()]
    return "\n".join(["```mermaid", "stateDiagram-v2", *edges, "```"])


def redrawn(page):
    drawings = {
        "graph": graph(),
        "run states": states(status.TRANSITIONS, leaving_out=(status.Cause.FAILED, status.Cause.CANCELLED)),
        "effect states": states(effects.TRANSITIONS),
    }
    for name, drawing in drawings.items():
        page, found = re.subn(rf"(<!-- {name} -->\n)(?:.+\n)*", rf"\g<1>{drawing}\n", page)
        assert found == 1, f"the page has no place for the {name}"
    return page


if __name__ == "__main__":
    PAGE.write_text(redrawn(PAGE.read_text()))
