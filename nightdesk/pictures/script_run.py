"""What a script's run did: a column for each revision, with branches that leave from and rejoin at their fork.

Like things are folded. So whatever is drawn is a list of steps, forks or branches, which has only one as a rule.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from briefing.phrases import Phrase
from nightdesk.pictures.picture import Mark, Picture, Shape
from store.kernel.report import ScriptReport, ScriptStepReport

MOST_UNFOLDED_BRANCHES = 4
MOST_UNFOLDED_REPEATS = 3

# The other kinds are named by a text, which may well be another for each item.
_NAMED_IN_CODE = ("action", "query", "child", "publish")
_UNFINISHED = ("running", "waiting", "withdrawn")


@dataclass(frozen=True)
class _Call:
    step: ScriptStepReport
    mark: Mark

    @property
    def likeness(self) -> Hashable:
        return self.step.kind, self.step.kind in _NAMED_IN_CODE and self.step.name, self.mark

    @property
    def finished(self) -> bool:
        return self.step.result not in (*_UNFINISHED, "refused")


@dataclass(frozen=True)
class _Branch:
    label: str
    stretches: list[list["_Call | _Fork"]]
    """What it did in order, with repeats together."""
    likeness: Hashable


@dataclass(frozen=True)
class _Fork:
    label: str
    branches: list[_Branch]
    likeness: Hashable

    @property
    def finished(self) -> bool:
        return all(branch.stretches[-1][-1].finished for branch in self.branches)


@dataclass(frozen=True)
class _End:
    """Where the next arrow starts, and how many ranks of branches hang below that."""

    box: str
    below: int = 0


def draw(report: ScriptReport) -> Picture:
    picture, group = Picture(columns=True), None
    by_revision = {number: list(steps) for number, steps in groupby(report.steps, lambda step: step.revision)}
    had: Counter[Hashable] = Counter()
    for number in sorted({*by_revision, report.revision}):
        before, group = group, picture.begin_group(Phrase("revision {number}", number))
        if before:
            picture.arrow(before, group)
        steps, newest = by_revision.get(number, []), number == report.revision
        calls = list(_marked(steps, had, live=newest and not report.status.ended))
        had |= Counter(_role(step) for step in steps if step.result not in _UNFINISHED)
        top = picture.box(report.id, f"{report.workflow}@{report.version}" if newest else "", shape="note")
        end, _ = _draw_branches(picture, [_branch("", calls, 0)], _End(top))
        if newest and report.status.ended:
            picture.arrow(end.box, picture.box(report.status, report.error or "", shape="note"), ranks=end.below + 1)
    return picture


def _role(step: ScriptStepReport) -> Hashable:
    return step.branch, step.kind, step.name


def _marked(steps: Sequence[ScriptStepReport], had: Counter[Hashable], *, live: bool) -> Iterator[_Call]:
    """A step is redone if it takes the place of one that an earlier revision had, and that this one did not reuse."""
    replaced = had - Counter(_role(step) for step in steps if step.result == "reused")
    for step in steps:
        if step.result == "withdrawn" or (step.result in _UNFINISHED and not live):
            yield _Call(step, "stopped")
        elif step.result == "done" and replaced[_role(step)]:
            replaced[_role(step)] -= 1
            yield _Call(step, "redone")
        else:
            yield _Call(step, step.result)


def _branch(label: str, calls: Sequence[_Call], depth: int) -> _Branch:
    """A position is a place, then for each fork a branch's index and a place in it. `branch` has those two's labels."""
    parts: list[_Call | _Fork] = []
    for (_, forks), group in groupby(calls, lambda c: (c.step.position[depth], len(c.step.position) > depth + 1)):
        here = list(group)
        parts += [_fork(here, depth)] if forks else here
    stretches: list[list[_Call | _Fork]] = []
    for _, alike in groupby(parts, lambda part: part.likeness):
        repeats = list(alike)
        stretches += [repeats] if len(repeats) > MOST_UNFOLDED_REPEATS else [[each] for each in repeats]
    return _Branch(label, stretches, tuple(stretch[0].likeness for stretch in stretches))


def _fork(calls: Sequence[_Call], depth: int) -> _Fork:
    groups = [list(group) for _, group in groupby(calls, lambda call: call.step.position[depth + 1])]
    branches = [_branch(group[0].step.branch[depth + 1], group, depth + 2) for group in groups]
    label = calls[0].step.branch[depth]
    return _Fork(label, branches, (label, frozenset(branch.likeness for branch in branches)))


def _draw_branches(picture: Picture, alike: Sequence[_Branch], end: _End, label: str = "") -> tuple[_End, int]:
    """Returns where they end, and how many ranks they take."""
    height = 0
    for stretches in zip(*(branch.stretches for branch in alike), strict=True):
        parts = [part for stretch in stretches for part in stretch]
        calls, forks = [p for p in parts if isinstance(p, _Call)], [p for p in parts if isinstance(p, _Fork)]
        following = _draw_calls(picture, calls) if calls else _draw_forks(picture, forks)
        picture.arrow(end.box, following.box, label, ranks=end.below + 1)
        end, label, height = following, "", height + 1 + following.below
    return end, height


def _draw_calls(picture: Picture, calls: Sequence[_Call]) -> _End:
    step = calls[0].step
    title = step.kind if step.name == step.kind else f"{step.kind} {step.name}"
    others = len({call.step.name for call in calls}) - 1
    failures = sum(call.step.failures for call in calls)
    lines = (
        f"and {others:,} with other words" if others else "",
        step.error or "",
        f"by {step.by}" if step.by and all(call.step.by == step.by for call in calls) else "",
        f"{failures:,} failed attempt{'s' if failures > 1 else ''}" if failures else "",
    )
    shape: Shape = "gate" if step.kind == "ask" else "step"
    return _End(picture.box(title, *lines, shape=shape, mark=calls[0].mark, times=len(calls)))


def _draw_forks(picture: Picture, forks: Sequence[_Fork]) -> _End:
    box = picture.box(forks[0].label, shape="fork", times=len(forks))
    branches = [branch for fork in forks for branch in fork.branches]
    fold = len(forks) > 1 or len(branches) > MOST_UNFOLDED_BRANCHES
    sets: defaultdict[Hashable, list[_Branch]] = defaultdict(list)
    for index, branch in enumerate(branches):
        sets[branch.likeness if fold else index].append(branch)
    below = 0
    for alike in sets.values():
        label = alike[0].label if len(alike) == 1 else f"{len(alike):,} branches, such as {alike[0].label}"
        end, height = _draw_branches(picture, alike, _End(box), label)
        if alike[0].stretches[-1][-1].finished:
            picture.arrow(end.box, box, line="rejoin")
        below = max(below, height)
    return _End(box, below)
