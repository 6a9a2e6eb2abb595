"""A script as it is written: its hash, and the calls in it that would not replay."""

import ast
import inspect
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

from briefing.failure import BadInput

_USE_THE_CLOCK = "use `await run.now()`"
_USE_AN_ACTION = "do that in an action or a query"
_UNREPEATABLE = {
    **dict.fromkeys(["datetime.now", "datetime.utcnow", "datetime.today", "date.today"], _USE_THE_CLOCK),
    **dict.fromkeys(["time.time", "time.time_ns", "time.monotonic"], _USE_THE_CLOCK),
    **dict.fromkeys(["time.sleep", "asyncio.sleep"], "use `await run.sleep(...)`"),
    **dict.fromkeys(["uuid.uuid1", "uuid.uuid4", "random.", "secrets."], "use `await run.random()`"),
    **dict.fromkeys(["builtins.open", "os.", "subprocess.", "httpx.", "requests."], _USE_AN_ACTION),
    **dict.fromkeys(["asyncio.to_thread", "urllib.request."], _USE_AN_ACTION),
}
_HARMLESS = ("os.path.", "random.Random")


def parsed(function: Callable[..., Any]) -> ast.AST:
    """With the line numbers of its file."""
    try:
        lines, first = inspect.getsourcelines(function)
    except OSError:
        raise BadInput(f"the source of {function.__qualname__} cannot be read: put it in a file") from None
    # A nested function is indented, and parses only inside a block.
    opening = ["if True:\n"] if lines[0][0].isspace() else []
    tree = ast.parse("".join(opening + lines))
    ast.increment_lineno(tree, first - 1 - len(opening))
    return next(node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))


def with_helpers(script: Callable[..., Any]) -> list[Callable[..., Any]]:
    """The script, and the plain functions of its module that it reaches. Those run in the workflow too."""
    found = [script]
    for function in found:
        for node in ast.walk(_undecorated(function)):
            named = script.__globals__.get(node.id) if isinstance(node, ast.Name) else None
            ours = inspect.isfunction(named) and named.__module__ == script.__module__
            if ours and named and named.__name__ != "<lambda>" and named not in found:
                found.append(named)
    return found


def named_by(script: Callable[..., Any]) -> Iterator[object]:
    """What the script and its helpers refer to by a global name, or as a member of a module."""
    for node in (node for function in with_helpers(script) for node in ast.walk(_undecorated(function))):
        if isinstance(node, ast.Name):
            yield script.__globals__.get(node.id)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            owner = script.__globals__.get(node.value.id)
            yield vars(owner).get(node.attr) if inspect.ismodule(owner) else None


def manifest(script: Callable[..., Any], declared: object) -> str:
    """It covers the simple constants that the code names, since one of those can change its path as surely."""
    trees = [_undecorated(function) for function in with_helpers(script)]
    names = sorted({node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)})
    constants = [(name, value) for name in names if _is_constant(value := script.__globals__.get(name, ...))]
    return sha256(ascii([declared, [_shape(tree) for tree in trees], constants]).encode()).hexdigest()


def hazards(script: Callable[..., Any]) -> Iterator[str]:
    """The commonest calls that give another result on replay. It cannot see them all."""
    for function in with_helpers(script):
        for node in ast.walk(_undecorated(function)):
            name = _full_name(node.func, script.__globals__) if isinstance(node, ast.Call) else ""
            for start, advice in _UNREPEATABLE.items():
                if (name == start or (start[-1] == "." and name.startswith(start))) and not name.startswith(_HARMLESS):
                    where = f"{function.__code__.co_filename}, line {getattr(node, 'lineno', '')}"
                    yield f"{where}: a script is replayed, so it cannot call {name.removeprefix('builtins.')}: {advice}"


def _undecorated(function: Callable[..., Any]) -> ast.AST:
    tree = parsed(function)
    vars(tree)["decorator_list"] = []
    return tree


def _is_constant(value: object) -> bool:
    return all(map(_is_constant, value)) if isinstance(value, tuple) else isinstance(value, int | float | str)


def _shape(node: object) -> object:
    """Empty fields are left out, because each version of Python adds some."""
    if isinstance(node, list):
        return [
            _shape(each) for each in node if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        ]
    if not isinstance(node, ast.AST):
        return node
    fields = ((name, _shape(value)) for name, value in ast.iter_fields(node))
    return [type(node).__name__, *((name, value) for name, value in fields if value is not None and value != [])]


def _full_name(callee: ast.expr, namespace: dict[str, Any]) -> str:
    root, *attributes = ast.unparse(callee).split(".")
    if root not in namespace:
        return f"builtins.{root}" if not attributes else ""
    named = namespace[root]
    if inspect.ismodule(named):
        return ".".join([named.__name__, *attributes]).removeprefix("datetime.")
    if inspect.isclass(named):
        return ".".join([named.__name__, *attributes])
    module = getattr(named, "__module__", None) or type(getattr(named, "__self__", None)).__module__
    return ".".join([module.removesuffix(".tasks"), getattr(named, "__name__", ""), *attributes])
