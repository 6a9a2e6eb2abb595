"""From the bytes of a policy file to a `Policy`, or to a message that says what to fix and where."""

from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError

from briefing.failure import BadInput
from briefing.policy import Policy, Section

MAX_POLICY_BYTES = 1_000_000
_MOST_FAULTS_SHOWN = 10
_PLAINER = {
    "missing": "is required",
    "tuple_type": "should be a list",
    "model_type": "should be a section of keys and values",
    "model_attributes_type": "should be a section of keys and values",
    "string_type": "should be text; put it in quotes",
    "union_tag_not_found": "needs a kind: folder or webhook",
}


def parse_policy(data: bytes, filename: str) -> Policy:
    if len(data) > MAX_POLICY_BYTES:
        raise BadInput(f"{filename}: a policy may be at most {MAX_POLICY_BYTES:,} bytes")
    document = _read_yaml(data, filename)
    if not isinstance(document, dict):
        raise BadInput(f"{filename}: a policy is keys and values, and needs at least `sources`")
    try:
        return Policy.model_validate(document)
    except ValidationError as error:
        faults = error.errors(include_input=False)
    # A list all of whose entries are wrong is also reported as too short, which only misleads.
    faults = [fault for fault in faults if fault["type"] != "too_short"] or faults
    raise BadInput("\n".join(f"{filename}: {_explain(fault)}" for fault in faults[:_MOST_FAULTS_SHOWN]))


def _read_yaml(data: bytes, filename: str) -> Any:
    try:
        return YAML(typ="safe", pure=True).load(data)
    except ReaderError as error:
        raise BadInput(
            f"{filename}: not readable at byte {error.position} ({error.reason}): save it as UTF-8"
        ) from None
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise BadInput(f"{filename}, line {mark.line + 1}: {error.problem or error.context}{_hint(error)}") from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise BadInput(f"{filename}: not readable as YAML: {error}") from None


def _hint(error: MarkedYAMLError) -> str:
    if "'\\t'" in str(error.problem):
        return " (indent with spaces, not tabs)"
    if "duplicate key" in str(error.problem):
        return ""
    return " (check the indentation, and put quotes around text that starts with a symbol or contains ': ')"


def _explain(fault: ErrorDetails) -> str:
    path = list(fault["loc"])
    if path[0] == "targets" and len(path) > 2:
        del path[2]  # The target's kind, which is not a key in the file.
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in path).removeprefix(".")
    if fault["type"] in ("extra_forbidden", "invalid_key"):
        known = {name for section in Section.__subclasses__() for name in section.model_fields} - {path[-1]}
        close = get_close_matches(str(path[-1]).lower(), known, n=1, cutoff=0.75)
        return f"{key}: unknown key" + (f" (did you mean {close[0]}?)" if close else "")
    if fault["type"] == "too_short":
        return f"{key}: needs at least one entry"
    message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{key}: {_PLAINER.get(fault['type'], message)}"
