"""Boxes and arrows, and their Mermaid. Every label is escaped here, and nowhere else."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from briefing.phrases import Phrase

Mark = Literal["done", "reused", "redone", "refused", "failed", "waiting", "running", "stopped"]
Shape = Literal["step", "fork", "gate", "note"]
Line = Literal["solid", "dashed", "thick", "rejoin"]

# Mermaid refuses more than 50,000 characters or 500 edges. Long before that, a picture is of no use.
MOST_BOXES = 200
MOST_ARROWS = 400
MOST_CHARACTERS = 45_000
LONGEST_LINE = 80
_MOST_RANKS = 10

_MARKS: dict[Mark, tuple[str, str]] = {
    "done": ("✓", "fill:#e6f4ea,stroke:#1e7e34"),
    "reused": ("=", "fill:#f1f3f4,stroke:#80868b"),
    "redone": ("↻", "fill:#e3edfd,stroke:#1a56c4,stroke-width:3px"),
    "refused": ("⊘", "fill:#fdeedc,stroke:#a85400,stroke-width:3px,stroke-dasharray:2 3"),
    "failed": ("✗", "fill:#fce8e6,stroke:#b3261e,stroke-width:4px"),
    "waiting": ("◷", "fill:#fff8d6,stroke:#8a6d00,stroke-width:3px,stroke-dasharray:9 4"),
    "running": ("▸", "fill:#ffffff,stroke:#1a56c4,stroke-dasharray:9 4"),
    "stopped": ("■", "fill:#f1f3f4,stroke:#80868b,stroke-dasharray:2 3"),
}
_BRACKETS: dict[Shape, tuple[str, str]] = {
    "step": ("[", "]"),
    "fork": ("[[", "]]"),
    "gate": ("{{", "}}"),
    "note": ("([", "])"),
}
_MEANINGFUL = re.compile(
    r"""
      [!"#$%&*+:;<>@\[\\\]^`{|}~]     # to Mermaid, Markdown, HTML or KaTeX
    | (?<![^\W_])_ | _(?![^\W_])      # emphasis, unless it is inside a word
    | ^- | (?<=\d)[.)](?=\ |$)        # a list
    | (?<=www)\.                      # a link
    | (?<=direction)\                 # its lexer takes any line with `direction TB` in it for that statement
    """,
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Box:
    id: str
    lines: tuple[str, ...]
    shape: Shape = "step"
    mark: Mark | None = None
    dashed: bool = False
    times: int = 1
    """How many like steps it stands for."""
    group: str | None = None


@dataclass(frozen=True)
class Arrow:
    start: str
    end: str
    label: str = ""
    line: Line = "solid"
    ranks: int = 1
    """How far down its end is, at least."""


@dataclass
class Picture:
    boxes: list[Box] = field(default_factory=list)
    arrows: list[Arrow] = field(default_factory=list)
    groups: dict[str, str] = field(default_factory=dict)
    """Titles by id. A box joins the group that was begun last."""
    columns: bool = False
    """Its groups stand side by side."""

    def begin_group(self, title: str) -> str:
        self.groups[group := f"g{len(self.groups) + 1}"] = title
        return group

    def box(
        self, *lines: str, shape: Shape = "step", mark: Mark | None = None, dashed: bool = False, times: int = 1
    ) -> str:
        shown, group = tuple(line for line in lines if line.strip()), next(reversed(self.groups), None)
        self.boxes.append(Box(f"n{len(self.boxes) + 1}", shown, shape, mark, dashed, times, group))
        return self.boxes[-1].id

    def arrow(self, start: str, end: str, label: str = "", line: Line = "solid", ranks: int = 1) -> None:
        self.arrows.append(Arrow(start, end, _one_line(label), line, min(ranks, _MOST_RANKS)))

    def fitted(self) -> "Picture":
        """Itself, or with as little of its middle left out as it takes to render."""
        picture, kept = self, min(len(self.boxes) - 1, MOST_BOXES) // 2
        while not picture._fits():
            picture, kept = self._without(self.boxes[kept : len(self.boxes) - kept]), kept * 4 // 5
        return picture

    def mermaid(self) -> str:
        return "\n    ".join(self._statements())

    def _fits(self) -> bool:
        small = len(self.boxes) <= MOST_BOXES + 1 and len(self.arrows) <= MOST_ARROWS
        return small and len(self.mermaid().encode("utf-16-le")) // 2 <= MOST_CHARACTERS

    def _without(self, middle: Sequence[Box]) -> "Picture":
        tally: Counter[str] = Counter()
        for box in middle:
            tally[box.mark or ""] += box.times
        lines = (
            Phrase("… {boxes:,} boxes left out", len(middle)),
            *(Phrase("{times:,} {mark}", times, mark) for mark, times in tally.items() if mark),
        )
        gap, gone = Box("gap", lines, "note", group=middle[0].group), {box.id for box in middle}
        boxes = [gap if box is middle[0] else box for box in self.boxes if box is middle[0] or box.id not in gone]
        groups = {box.group: self.groups[box.group] for box in boxes if box.group}
        there = {box.id for box in boxes} | set(groups)
        arrows = [arrow for arrow in self.arrows if {arrow.start, arrow.end} <= there]
        beside = {box.id for box in boxes if box.group == gap.group}  # An arrow out of a group would undo its column.
        for arrow in self.arrows:
            if arrow.start in gone and arrow.end in beside:
                arrows.append(Arrow(gap.id, arrow.end, line=arrow.line))
            elif arrow.end in gone and arrow.start in beside:
                arrows.append(Arrow(arrow.start, gap.id, line=arrow.line))
        if self.columns and gap.group and (later := list(groups)[list(groups).index(gap.group) + 1 :]):
            arrows.append(Arrow(gap.group, later[0]))
        return replace(self, boxes=boxes, arrows=list(dict.fromkeys(arrows)), groups=groups)

    def _statements(self) -> Iterator[str]:
        yield f"flowchart {'LR' if self.columns else 'TB'}"
        for group, title in self.groups.items():
            yield f'subgraph {group} ["{escaped(title) or " "}"]'
            yield "    direction TB"
            yield from (f"    {_box(box)}" for box in self.boxes if box.group == group)
            yield "end"
            yield f"style {group} fill:none,stroke:#9aa0a6"
        yield from (_box(box) for box in self.boxes if box.group is None)
        yield from map(_arrow, self.arrows)
        styles: dict[str, str] = {mark: f"{style},color:#1f1f1f" for mark, (_, style) in _MARKS.items()}
        for name, style in {**styles, "dashed": "stroke-dasharray:6 4,stroke-width:2px"}.items():
            if members := [box.id for box in self.boxes if name == (box.mark or (box.dashed and "dashed"))]:
                yield f"classDef {name} {style}"
                yield f"class {','.join(members)} {name}"


def escaped(line: str) -> str:
    return _MEANINGFUL.sub(lambda found: f"#{ord(found[0])};", line)


def _one_line(text: str) -> str:
    line = "".join(each if each.isprintable() else "�" for each in " ".join(text.split())[: LONGEST_LINE + 1])
    line = line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 1]}…"
    # These pairs stand for `&` and `;` inside Mermaid, even when they are escaped. A word joiner parts them unseen.
    return line.replace("ﬂ°", "ﬂ\u2060°").replace("¶ß", "¶\u2060ß")


def _box(box: Box) -> str:
    status = [f"{_MARKS[box.mark][0]} {box.mark}"] if box.mark else []
    status += [f"× {box.times:,}"] if box.times > 1 else []
    opening, closing = _BRACKETS[box.shape]
    label = "<br>".join(map(escaped, filter(None, (*map(_one_line, box.lines), " ".join(status)))))
    return f'{box.id}{opening}"{label or " "}"{closing}'


def _arrow(arrow: Arrow) -> str:
    shafts: dict[Line, str] = {
        "solid": f"-{'-' * arrow.ranks}>",
        "dashed": f"-{'.' * arrow.ranks}->",
        "thick": f"={'=' * arrow.ranks}>",
        "rejoin": f"-{'-' * arrow.ranks}o",
    }
    label = f'|"{escaped(arrow.label)}"|' if arrow.label else ""
    return f"{arrow.start} {shafts[arrow.line]}{label} {arrow.end}"
