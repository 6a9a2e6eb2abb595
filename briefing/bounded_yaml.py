"""Reads YAML in bounded time and memory. With aliases, a few lines can stand for billions of values."""

from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import AliasEvent, ScalarEvent

MAX_DEPTH = 20
MAX_VALUES = 100_000
MAX_VALUE_LENGTH = 10_000


class Refused(MarkedYAMLError):
    """The syntax is not at fault."""


def load(data: bytes) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.Composer = _CountingComposer
    return yaml.load(data)


class _CountingComposer(Composer):
    """Counts an alias as all that it stands for, before anything is built from it."""

    def __init__(self, loader: Any = None) -> None:
        super().__init__(loader)
        self._values = 0
        self._values_in: dict[object, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, before = self.parser.peek_event(), self._values

        def refuse_if(at_fault: bool, problem: str) -> None:
            if at_fault:
                raise Refused(problem=problem, problem_mark=event.start_mark)

        refuse_if(self.depth >= MAX_DEPTH, f"it is nested more than {MAX_DEPTH} deep")
        if isinstance(event, ScalarEvent):
            refuse_if(len(event.value) > MAX_VALUE_LENGTH, f"a value may be at most {MAX_VALUE_LENGTH:,} characters")
            # A policy that was written as JSON has two escapes for an emoji or a rare Chinese character.
            event.value = event.value.encode("utf-16-le", "surrogatepass").decode("utf-16-le")
        node = super().compose_node(parent, index)
        if isinstance(event, AliasEvent):
            refuse_if(node not in self._values_in, f"the alias *{event.anchor} is inside what it stands for")
            self._values += self._values_in[node]
        else:
            self._values += 1
            self._values_in[node] = self._values - before
        refuse_if(self._values > MAX_VALUES, f"it has more than {MAX_VALUES:,} keys and values, with aliases expanded")
        return node
