"""What a user declares: workflows, the actions and queries that they call, and the targets that they publish to."""

import inspect
import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import count
from operator import or_
from types import UnionType
from typing import Any, Generic, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

from briefing.failure import BadInput
from kernel import plain, source
from kernel.messages import Identity

P = ParamSpec("P")
T = TypeVar("T")
Output = TypeVar("Output", covariant=True)

_YEAR = 365 * 24 * 3600

DECLARED: dict[str, "Action[..., Any] | ScriptTarget[Any]"] = {}
"""By locator. A script names what it calls, and whichever worker takes the activity has imported the same module."""


@dataclass(frozen=True)
class Pending:
    """What an action returns when its result will come later. The receipt is the other side's name for the work."""

    receipt: str = ""


@dataclass(frozen=True, eq=False)
class _Declared:
    function: Callable[..., Any]
    name: str
    timeout_seconds: float

    @cached_property
    def locator(self) -> str:
        """First asked for as it is declared. The number tells apart those that one factory makes."""
        where = f"{self.function.__module__}:{self.function.__qualname__}:{self.name}"
        return next(each for number in count(1) if (each := f"{where}:{number}") not in DECLARED)

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.function, include_extras=True)


@dataclass(frozen=True, eq=False)
class Action(_Declared, Generic[P, Output]):
    """Outside work. Call `function` to run it by itself, as in a unit test."""

    kind: Literal["action", "query"]
    version: int
    attempts: int
    ordered: bool

    @property
    def may_defer(self) -> bool:
        return Pending in _alternatives(self.hints.get("return"))

    @property
    def output(self) -> Any:
        kinds = [each for each in _alternatives(self.hints.get("return", Any)) if each is not Pending]
        return reduce(or_, kinds) if kinds else Any

    def input_of(self, args: Sequence[object], kwargs: dict[str, object]) -> str:
        bound = inspect.signature(self.function).bind(*args, **kwargs)
        bound.apply_defaults()
        texts = {name: plain.checked(each, self.hints.get(name, Any), name) for name, each in bound.arguments.items()}
        return "{" + ",".join(f"{json.dumps(name)}:{texts[name]}" for name in sorted(texts)) + "}"

    def arguments_in(self, text: str) -> dict[str, Any]:
        given = json.loads(text).items()
        return {name: plain.from_json(json.dumps(each), self.hints.get(name, Any), name) for name, each in given}


@dataclass(frozen=True, eq=False)
class ScriptTarget(_Declared, Generic[T]):
    guarantee: Literal["plain", "keyed", "fenced"]
    look_up: Callable[[str], Awaitable[bool]] | None
    key_lifetime_seconds: float | None = None

    @property
    def payload(self) -> Any:
        return self.hints.get(next(iter(inspect.signature(self.function).parameters)), Any)


@dataclass(frozen=True)
class Observer:
    function: Callable[[Any], Awaitable[None]]


@dataclass(frozen=True, eq=False)
class Definition(Generic[Output]):
    script: Callable[..., Awaitable[Output]]
    key: str
    version: int
    requires: tuple[str, ...] = ()
    takes_over: tuple[int, ...] = ()
    phases: tuple[str, ...] = ()
    """An outline for people. It steers nothing, so it is not in the manifest."""

    @property
    def reference(self) -> str:
        return f"{self.key}@{self.version}"

    @property
    def identity(self) -> Identity:
        return Identity(key=self.key, version=self.version, manifest=self.manifest, requires=self.requires)

    @property
    def takes_input(self) -> bool:
        return len(inspect.signature(self.script).parameters) > 1

    @cached_property
    def input(self) -> Any:
        _, *names = inspect.signature(self.script).parameters
        return get_type_hints(self.script, include_extras=True).get(names[0], Any) if names else None

    @cached_property
    def output(self) -> Any:
        return get_type_hints(self.script, include_extras=True).get("return", Any)

    @property
    def observers(self) -> list[Observer]:
        return [each for each in self.script.__globals__.values() if isinstance(each, Observer)]

    @cached_property
    def manifest(self) -> str:
        """The hash of the script and its module's helpers. Comments, layout and actions' bodies are not in it."""
        return source.manifest(self.script, [self.key, self.version, sorted(self.requires)])


def workflow(
    key: str, *, version: int, requires: Sequence[str] = (), takes_over: Sequence[int] = (), phases: Sequence[str] = ()
) -> Callable[[Callable[..., Awaitable[T]]], Definition[T]]:
    """Declares `async def script(run)` or `async def script(run, input)`."""

    def declare(script: Callable[..., Awaitable[T]]) -> Definition[T]:
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,62}", key):
            raise BadInput(f"{key!r} is not a workflow's key: use up to 63 lower-case letters, digits and hyphens")
        if not inspect.iscoroutinefunction(script) or len(inspect.signature(script).parameters) not in (1, 2):
            raise BadInput(f"the script of {key} should be `async def {script.__name__}(run, input)`")
        if isinstance(requires, str) or any(each >= version for each in takes_over):
            raise BadInput(f"for {key}, `requires` is a list, and `takes_over` lists only earlier versions")
        if isinstance(phases, str) or not all(isinstance(each, str) and each.strip() for each in phases):
            raise BadInput(f"for {key}, `phases` is a list of names")
        return Definition(script, key, _whole(version, "version"), tuple(requires), tuple(takes_over), tuple(phases))

    return declare


def action(
    *, version: int, name: str | None = None, attempts: int = 3, timeout_seconds: float = 60, ordered: bool = False
) -> Callable[[Callable[P, Awaitable[T | Pending]]], Action[P, T]]:
    """Declares work that changes something. Raise `version` when the same input should be worked on afresh."""
    return _declarer("action", version, name, attempts, timeout_seconds, ordered)


def query(
    *, version: int, name: str | None = None, attempts: int = 3, timeout_seconds: float = 60
) -> Callable[[Callable[P, Awaitable[T]]], Action[P, T]]:
    """Declares work that only reads. Its answer is journalled too, so a rerun sees the world as the run did."""
    return _declarer("query", version, name, attempts, timeout_seconds, ordered=False)


def target(
    *,
    guarantee: Literal["plain", "keyed", "fenced"] = "plain",
    look_up: Callable[[str], Awaitable[bool]] | None = None,
    name: str | None = None,
    timeout_seconds: float = 30,
    key_lifetime_seconds: float | None = None,
) -> Callable[[Callable[[T], Awaitable[str | None]]], ScriptTarget[T]]:
    """Declares one attempt at sending a payload. What it returns is kept as the receipt."""

    def declare(function: Callable[[T], Awaitable[str | None]]) -> ScriptTarget[T]:
        called = function.__name__
        if guarantee not in ("plain", "keyed", "fenced") or len(_parameters(function, timeout_seconds)) != 1:
            raise BadInput(f"the target {called} takes one payload, and is plain, keyed or fenced")
        if key_lifetime_seconds is not None and not (guarantee == "keyed" and 0 < key_lifetime_seconds <= _YEAR):
            raise BadInput(f"the target {called} takes key_lifetime_seconds, up to a year, only if it is keyed")
        declared = ScriptTarget[T](function, name or called, timeout_seconds, guarantee, look_up, key_lifetime_seconds)
        DECLARED[declared.locator] = declared
        return declared

    return declare


def observer(function: Callable[[Any], Awaitable[None]]) -> Observer:
    """Declares a function that is shown each event of the workflows in its module."""
    return Observer(function)


def _declarer(
    kind: Literal["action", "query"], version: int, name: str | None, attempts: int, seconds: float, ordered: bool
) -> Callable[[Callable[..., Any]], Any]:
    def declare(function: Callable[..., Any]) -> Action[..., Any]:
        parameters = _parameters(function, seconds)
        if any(each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY) for each in parameters):
            raise BadInput(f"each parameter of {function.__name__} needs a name, so no *args, **kwargs or /")
        numbers = _whole(version, "version"), _whole(attempts, "attempts")
        declared: Action[..., Any] = Action(function, name or function.__name__, seconds, kind, *numbers, ordered)
        DECLARED[declared.locator] = declared
        return declared

    return declare


def _parameters(function: Callable[..., Any], seconds: float) -> list[inspect.Parameter]:
    if not inspect.iscoroutinefunction(function):
        raise BadInput(f"{function.__name__} should be `async def`. Put blocking work in asyncio.to_thread")
    if not seconds > 0:
        raise BadInput(f"the timeout_seconds of {function.__name__} should be above 0")
    return list(inspect.signature(function).parameters.values())


def _whole(number: object, name: str) -> int:
    if type(number) is not int or not 0 < number < 2**31:
        raise BadInput(f"{name} should be a whole number from 1, not {number!r}")
    return number


def _alternatives(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
