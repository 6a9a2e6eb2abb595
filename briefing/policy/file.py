"""From the bytes of a policy file to a `Policy`, or to a message that says what to fix and where."""

import re
from collections.abc import Collection
from copy import deepcopy
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import AliasEvent, ScalarEvent
from ruamel.yaml.reader import ReaderError

from briefing.failure import BadInput
from briefing.phrases import Phrase, fault_of, joined
from briefing.policy import Policy
from briefing.policy.fields import Section
from briefing.policy.passwords import separate_passwords
from briefing.policy.sources import SourceKinds, locator_for
from briefing.policy.targets import TargetKinds, TargetSettings, check_target
from briefing.sources.identity import host_of

MAX_POLICY_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000
MAX_VALUE_LENGTH = 10_000

_MOST_FAULTS_SHOWN = 10
_LOOK_ALIKES = {
    "\xa0": Phrase("a no-break space: type an ordinary one"),
    "\u3000": Phrase("a full-width space: type an ordinary one"),
    "：": Phrase("a full-width colon: type ': '"),
}
_LOOK_ALIKE = re.compile(r"[ -]{0,40}(?:[\w-]{1,100}:?)?[\xa0\u3000：]")
_PLAINER = {
    "missing": Phrase("is required"),
    "tuple_type": Phrase("should be a list"),
    "model_type": Phrase("should be a section of keys and values"),
    "model_attributes_type": Phrase("should be a section of keys and values"),
    "string_type": Phrase("should be text; put it in quotes"),
}


def parse_policy(data: bytes, filename: str, kinds: TargetKinds, source_kinds: SourceKinds | None = None) -> Policy:
    if len(data) > MAX_POLICY_BYTES:
        raise BadInput(Phrase("{filename}: a policy may be at most {most:,} bytes", filename, MAX_POLICY_BYTES))
    document = read_yaml(data, filename)
    if not isinstance(document, dict):
        raise BadInput(Phrase("{filename}: a policy is keys and values, and needs at least `sources`", filename))
    document, written = separate_passwords(document)
    try:
        policy = Policy.model_validate(document, context=kinds)
        _check_sources(policy, filename, source_kinds)
        return policy.without_muted().with_written(written)
    except ValidationError as error:
        faults = error.errors(include_input=False)
    # A list all of whose entries are wrong is also reported as too short, which only misleads.
    faults = [fault for fault in faults if fault["type"] != "too_short"] or faults
    explained = (_explain(fault, _keys_near(fault, document, kinds)) for fault in faults[:_MOST_FAULTS_SHOWN])
    raise BadInput(joined("\n", (joined(": ", [filename, each]) for each in explained)))


def parse_target(settings: dict[str, Any], kinds: TargetKinds) -> TargetSettings:
    """Stored settings as an instance of their kind's class."""
    try:
        return check_target(settings, kinds)
    except ValidationError as error:
        raise BadInput(joined("; ", (_explain(fault, ()) for fault in error.errors(include_input=False)))) from None
    except ValueError as error:
        raise BadInput(str(error)) from None


def _check_sources(policy: Policy, filename: str, kinds: SourceKinds | None) -> None:
    """Not a rule of `Policy`, since a stored one with such a source still has to load."""
    if all(source.muted for source in policy.sources):
        raise BadInput(Phrase("{filename}: every source is muted, and one is needed", filename))
    for number, listed in enumerate(policy.sources, 1):
        for depth, source in enumerate(listed.with_fallbacks()):
            key = f"sources[{number}]" + ".fallback" * depth
            try:
                host_of(source.url)
            except ValueError:
                why = Phrase("{filename}: {key}.url: {url!r} does not name a valid host", filename, key, source.url)
                raise BadInput(why) from None
            try:
                if kinds and source.kind:  # One that is implied suits its keys, and need not be imported yet.
                    locator_for(source, kinds).address()
            except ValueError as error:
                raise BadInput(Phrase("{filename}: {key}: {error}", filename, key, error)) from None


class _PastLimit(MarkedYAMLError):
    """The syntax is not at fault."""


class _CountingComposer(Composer):
    """Counts an alias as all that it stands for, before anything is built from it."""

    def __init__(self, loader: Any = None) -> None:
        super().__init__(loader)
        self._values = 0
        self._values_in: dict[object, int] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, before = self.parser.peek_event(), self._values

        def refusal(problem: str) -> _PastLimit:
            return _PastLimit(problem=problem, problem_mark=event.start_mark)

        if self.depth >= MAX_DEPTH:
            raise refusal(Phrase("it is nested more than {most} deep", MAX_DEPTH))
        if isinstance(event, ScalarEvent):
            if len(event.value) > MAX_VALUE_LENGTH:
                raise refusal(Phrase("a value may be at most {most:,} characters", MAX_VALUE_LENGTH))
            # A policy that was written as JSON has two escapes for an emoji or a rare Chinese character.
            event.value = event.value.encode("utf-16-le", "surrogatepass").decode("utf-16-le")
        node = super().compose_node(parent, index)
        if isinstance(event, AliasEvent):
            if node not in self._values_in:
                raise refusal(Phrase("the alias *{anchor} is inside what it stands for", event.anchor))
            self._values += self._values_in[node]
        else:
            self._values += 1
            self._values_in[node] = self._values - before
        if self._values > MAX_VALUES:
            raise refusal(Phrase("it has more than {most:,} keys and values, with aliases expanded", MAX_VALUES))
        return node


@lru_cache(maxsize=8)
def _loaded(data: bytes) -> Any:
    """Thousands of sources take a second to parse, and one request reads the same text many times."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Composer = _CountingComposer
    return yaml.load(data)


def read_yaml(data: bytes, filename: str) -> Any:
    try:
        return deepcopy(_loaded(data))
    except ReaderError as error:
        at, reason = error.position, error.reason
        why = Phrase("{filename}: not readable at byte {position} ({reason}): save it as UTF-8", filename, at, reason)
    except MarkedYAMLError as error:
        line = (error.problem_mark or error.context_mark).line
        # Of a key that is given twice, the parser also quotes the values, which may be secrets.
        problem = str(error.problem or error.context).partition(" with value ")[0]
        why = Phrase("{filename}, line {line}: {problem}{hint}", filename, line + 1, problem, _hint(error, data, line))
    except Exception as error:  # For a tag or a version that it cannot use, the parser raises whatever comes first.
        problem = str(error) or Phrase("a tagged value is not valid")
        why = Phrase("{filename}: not readable as YAML: {error}", filename, problem)
    raise BadInput(why)


def _hint(error: MarkedYAMLError, data: bytes, line: int) -> str:
    if isinstance(error, _PastLimit):
        return ""
    # The parser often notices only on the next line.
    for number, text in list(enumerate(data.decode(errors="replace").split("\n"), 1))[max(line - 1, 0) : line + 1]:
        if found := _LOOK_ALIKE.match(text):
            return Phrase(" (line {number} has {character})", number, _LOOK_ALIKES[found[0][-1]])
    if "'\\t'" in str(error.problem):
        return Phrase(" (indent with spaces, not tabs)")
    if "duplicate key" in str(error.problem):
        return ""
    return Phrase(" (check the indentation, and put quotes around text that starts with a symbol or contains ': ')")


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
            return Phrase("{key}: unknown key (it has {character})", key, _LOOK_ALIKES[found[0][-1]])
        close = get_close_matches(str(path[-1]).lower(), set(known) - {path[-1]}, n=1, cutoff=0.75)
        hint = Phrase(" (did you mean {key}?)", close[0]) if close else ""
        return Phrase("{key}: unknown key{hint}", key, hint)
    if fault["type"] == "too_short":
        return Phrase("{key}: needs at least one entry", key)
    if fault["type"] == "too_long":
        return Phrase("{key}: may have at most {most:,} entries", key, fault["ctx"]["max_length"])
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return joined(": ", [key, _PLAINER.get(fault["type"]) or fault_of(fault, message)])
