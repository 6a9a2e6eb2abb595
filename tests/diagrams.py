"""Draws the tables and diagrams of the docs from the live ones. Run it to bring the pages up to date."""

import re
from collections import defaultdict
from pathlib import Path

from briefing.run import status
from briefing.run.graph import GRAPH
from examples.restock import restock
from nightdesk.pictures import call_sites, declared
from settle import effects

ROOT = Path(__file__).parent.parent
_PLACE = re.compile(r"^(<!-- (.+) -->\n)(?:.+\n)*", re.MULTILINE)
PAGES = [path for path in sorted(ROOT.glob("docs/*.md")) if _PLACE.search(path.read_text())]


def fenced(picture):
    return f"```mermaid\n{picture.fitted().mermaid()}\n```"


def contracts():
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


def drawings():
    return {
        "graph": fenced(declared.draw(GRAPH)),
        "contracts": contracts(),
        "restock calls": fenced(call_sites.draw(restock)),
        "run states": states(status.TRANSITIONS, leaving_out=(status.RunCause.FAILED, status.RunCause.CANCELLED)),
        "effect states": states(effects.TRANSITIONS),
    }


def redrawn(page):
    drawn = drawings()
    return _PLACE.sub(lambda mark: f"{mark[1]}{drawn[mark[2]]}\n", page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(redrawn(path.read_text()))
