"""From the bytes of a policy file to a `Policy`, or to a message that says what to fix and where."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import AliasEvent, ScalarEvent
from ruamel.yaml.reader import ReaderError

from briefing.failure import BadInput
from briefing.policy import Policy
from briefing.policy.fields import Section
from briefing.policy.passwords import separate_passwords
from briefing.policy.targets import TargetKinds, TargetSettings, check_target
from briefing.sources.identity import host_of

MAX_DEPTH = 20
MAX_VALUES = 100_000
MAX_VALUE_LENGTH = 10_000


class _PastLimit(MarkedYAMLError):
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
                raise _PastLimit(problem=problem, problem_mark=event.start_mark)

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


MAX_POLICY_BYTES = 1_000_000
_MOST_FAULTS_SHOWN = 10
_LOOK_ALIKES = {
    "\xa0": "a no-break space: type an ordinary one",
    "\u3000": "a full-width space: type an ordinary one",
    "：": "a full-width colon: type ': '",
}
_LOOK_ALIKE = re.compile(r"[ -]{0,40}(?:[\w-]{1,100}:?)?[\xa0\u3000：]")
_PLAINER = {
    "missing": "is required",
    "tuple_type": "should be a list",
    "model_type": "should be a section of keys and values",
    "model_attributes_type": "should be a section of keys and values",
    "string_type": "should be text; put it in quotes",
}


def parse_policy(data: bytes, filename: str, kinds: TargetKinds) -> Policy:
    if len(data) > MAX_POLICY_BYTES:
        raise BadInput(f"{filename}: a policy may be at most {MAX_POLICY_BYTES:,} bytes")
    document = _read_yaml(data, filename)
    if not isinstance(document, dict):
        raise BadInput(f"{filename}: a policy is keys and values, and needs at least `sources`")
    document, written = separate_passwords(document)
    try:
        return _with_real_hosts(Policy.model_validate(document, context=kinds), filename).with_written(written)
    except ValidationError as error:
        faults = error.errors(include_input=False)
    # A list all of whose entries are wrong is also reported as too short, which only misleads.
    faults = [fault for fault in faults if fault["type"] != "too_short"] or faults
    explained = (_explain(fault, _keys_near(fault, document, kinds)) for fault in faults[:_MOST_FAULTS_SHOWN])
    raise BadInput("\n".join(f"{filename}: {each}" for each in explained))


def parse_target(settings: dict[str, Any], kinds: TargetKinds) -> TargetSettings:
    """Stored settings as an instance of their kind's class."""
    try:
        return check_target(settings, kinds)
    except ValidationError as error:
        raise BadInput("; ".join(_explain(fault, ()) for fault in error.errors(include_input=False))) from None
    except ValueError as error:
        raise BadInput(str(error)) from None


def _with_real_hosts(policy: Policy, filename: str) -> Policy:
    """Not a rule of `Policy`, since a stored one with such a source still has to load."""
    for number, source in enumerate(policy.sources, 1):
        try:
            host_of(source.url)
        except ValueError:
            raise BadInput(f"{filename}: sources[{number}].url: {source.url!r} does not name a valid host") from None
    return policy


def _read_yaml(data: bytes, filename: str) -> Any:
    try:
        return load(data)
    except ReaderError as error:
        raise BadInput(
            f"{filename}: not readable at byte {error.position} ({error.reason}): save it as UTF-8"
        ) from None
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        # Of a key that is given twice, the parser also quotes the values, which may be secrets.
        problem = str(error.problem or error.context).partition(" with value ")[0]
        raise BadInput(f"{filename}, line {mark.line + 1}: {problem}{_hint(error, data, mark.line)}") from None
    except Exception as error:  # For a tag or a version that it cannot use, the parser raises whatever comes first.
        raise BadInput(f"{filename}: not readable as YAML: {str(error) or 'a tagged value is not valid'}") from None


def _hint(error: MarkedYAMLError, data: bytes, line: int) -> str:
    if isinstance(error, _PastLimit):
        return ""
    # The parser often notices only on the next line.
    for number, text in list(enumerate(data.decode(errors="replace").split("\n"), 1))[max(line - 1, 0) : line + 1]:
        if found := _LOOK_ALIKE.match(text):
            return f" (line {number} has {_LOOK_ALIKES[found[0][-1]]})"
    if "'\\t'" in str(error.problem):
        return " (indent with spaces, not tabs)"
    if "duplicate key" in str(error.problem):
        return ""
    return " (check the indentation, and put quotes around text that starts with a symbol or contains ': ')"


def _keys_near(fault: ErrorDetails, document: dict[str, Any], kinds: TargetKinds) -> set[str]:
    match fault["loc"]:
        case ("targets", int(index), _) if isinstance(document["targets"], list):
            return set(kinds[document["targets"][index]["kind"]].model_fields)
        case _:
            return {name for section in Section.__subclasses__() for name in section.model_fields}


def _explain(fault: ErrorDetails, known: Collection[str]) -> str:
    path = fault["loc"]
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")
    if fault["type"] in ("extra_forbidden", "invalid_key"):
        if found := _LOOK_ALIKE.match(str(path[-1])):
            return f"{key}: unknown key (it has {_LOOK_ALIKES[found[0][-1]]})"
        close = get_close_matches(str(path[-1]).lower(), set(known) - {path[-1]}, n=1, cutoff=0.75)
        return f"{key}: unknown key" + (f" (did you mean {close[0]}?)" if close else "")
    if fault["type"] == "too_short":
        return f"{key}: needs at least one entry"
    if fault["type"] == "too_long":
        return f"{key}: may have at most {fault['ctx']['max_length']:,} entries"
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{key}: {_PLAINER.get(fault['type'], message)}".removeprefix(": ")
