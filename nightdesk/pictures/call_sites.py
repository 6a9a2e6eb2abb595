"""A script's calls on its run, read from its source. Nothing of it is executed."""

import ast
import inspect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from kernel import source
from kernel.definitions import Action, Definition, ScriptTarget
from nightdesk.pictures.picture import Picture, Shape

MOST_COPIES_OF_A_HELPER = 5

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_NOT_CALLS = ("id", "context")
_SUBJECTS = ("work", "question", "workflow", "target", "name", "message", "duration")
_CALLBACK = "in a callback"
_SHAPES: dict[str, Shape] = {"map": "fork", "all": "fork", "ask": "gate"}


@dataclass(frozen=True)
class CallSite:
    line: int
    call: str
    subject: str = ""
    guard: str = ""
    """The innermost condition, loop, try block or callback that it is in."""
    helper: str = ""
    branches: tuple[tuple["CallSite", ...], ...] = ()


@dataclass(frozen=True)
class _Scope:
    runs: set[str]
    """The names that the run goes by."""
    functions: dict[str, tuple[_Function, "_Scope"]] = field(default_factory=dict)
    guard: str = ""
    helper: str = ""

    def under(self, guard: str) -> "_Scope":
        return replace(self, guard=guard)

    def is_run(self, node: ast.AST | None) -> bool:
        return isinstance(node, ast.Name) and node.id in self.runs


def sites_of(definition: Definition[Any]) -> list[CallSite]:
    return _Reader(definition).sites()


def draw(definition: Definition[Any]) -> Picture:
    picture = Picture()
    _draw(picture, sites_of(definition), picture.box(definition.reference, shape="note"))
    return picture


def _draw(picture: Picture, sites: Sequence[CallSite], last: str) -> tuple[str, int]:
    """Returns the last box, and how many ranks they all take."""
    height = below = 0
    for site in sites:
        where = f"line {site.line}" + (f", in {site.helper}" if site.helper else "")
        lines = (f"{site.call} {site.subject}", site.guard, where)
        shape = _SHAPES.get(site.call, "step")
        box = picture.box(*lines, shape=shape, dashed=bool(site.guard))
        picture.arrow(last, box, line="dashed" if site.guard else "solid", ranks=below + 1)
        last, below = box, 0
        for branch in filter(None, site.branches):
            end, ranks = _draw(picture, branch, box)
            picture.arrow(end, box, line="rejoin")
            below = max(below, ranks)
        height += 1 + below
    return last, height


class _Reader:
    """Goes through the source in order, but takes a call's arguments before the call, as Python does."""

    def __init__(self, definition: Definition[Any]) -> None:
        self._script = definition.script
        self._globals: Mapping[str, Any] = definition.script.__globals__
        self._trees: dict[object, Any] = {each: source.parsed(each) for each in source.with_helpers(self._script)}
        self._entered: list[_Function] = []
        self._copies: Counter[_Function] = Counter()

    def sites(self) -> list[CallSite]:
        tree = self._trees[self._script]
        return list(self._body(tree, _Scope({_parameters(tree)[0].arg})))

    def _body(self, function: _Function, scope: _Scope) -> Iterator[CallSite]:
        self._entered.append(function)
        nested = [each for each in _own_nodes(function) if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef)]
        scope.functions.update({each.name: (each, scope) for each in nested})
        yield from self._all([function.body] if isinstance(function, ast.Lambda) else function.body, scope)
        self._entered.pop()

    def _all(self, nodes: Sequence[ast.AST | None], scope: _Scope) -> Iterator[CallSite]:
        for node in filter(None, nodes):
            yield from self._read(node, scope)

    def _read(self, node: ast.AST, scope: _Scope) -> Iterator[CallSite]:
        match node:
            case ast.Call():
                yield from self._call(node, scope)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                # It is drawn where it is used. One that only its decorator uses, or nothing, is drawn here.
                if not any(isinstance(n, ast.Name) and n.id == node.name for n in ast.walk(self._entered[-1])):
                    yield from self._enter(node, scope, scope.under(_CALLBACK))
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() as function):
                scope.functions[name] = function, scope
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if scope.is_run(node.value):
                scope.runs.add(name)
            case ast.Lambda() | ast.Name(ctx=ast.Load()):
                yield from self._follow(node, scope.under(_CALLBACK)) or ()
            case _:
                for parts, guard in _guarded_parts(node):
                    yield from self._all(parts, scope.under(guard) if guard else scope)

    def _call(self, call: ast.Call, scope: _Scope) -> Iterator[CallSite]:
        given = [*call.args, *(each.value for each in call.keywords)]
        site = CallSite(call.func.end_lineno or call.lineno, _method(call.func, scope), "", scope.guard, scope.helper)
        subject = next(iter([*call.args, *(each.value for each in call.keywords if each.arg in _SUBJECTS)]), None)
        if site.call == "all":
            yield replace(site, branches=tuple(tuple(self._read(each, scope)) for each in given))
        elif site.call == "map" and subject:
            yield from self._all([each for each in given if each is not subject], scope)
            inside = scope.under("for each item")
            body = self._follow(subject, inside)
            if body is None:
                body = [replace(site, call="call", subject=self._name_of(subject), guard=inside.guard)]
            name = self._name_of(subject) if isinstance(subject, ast.Name | ast.Attribute) else ""
            yield replace(site, subject=name, branches=(tuple(body),))
        elif site.call:
            yield from self._all(given, scope)
            yield replace(site, subject=self._name_of(subject) if subject and site.call != "progress" else "")
        elif (callback := self._follow(call, scope.under(_CALLBACK))) is not None:
            yield from callback
        else:
            yield from self._all(given if isinstance(call.func, ast.Name | ast.Lambda) else [call.func, *given], scope)
            if (inlined := self._follow(call.func, scope, call)) is not None:
                yield from inlined
            elif any(map(scope.is_run, given)):
                yield replace(site, call=ast.unparse(call.func), subject="is given the run")

    def _follow(self, callee: ast.expr, scope: _Scope, call: ast.Call | None = None) -> list[CallSite] | None:
        """The sites in a function, or None if its source is not at hand."""
        match callee:
            case ast.Lambda():
                return list(self._enter(callee, scope, scope, call))
            case ast.Name(id=name) if name in scope.functions:
                return list(self._enter(*scope.functions[name], scope, call))
            case ast.Name() if inspect.isfunction(helper := self._named(callee)) and helper in self._trees:
                return list(self._enter(self._trees[helper], _Scope(set()), scope, call))
            case ast.Call(func=maker, args=[inner, *bound]) if self._named(maker) is partial:
                applied = ast.copy_location(ast.Call(inner, bound, callee.keywords), callee)
                return list(self._call(applied, scope))
            case ast.Attribute() if method := _method(callee, scope):
                return [CallSite(callee.lineno, method, "", scope.guard, scope.helper)]
        return None

    def _enter(
        self, function: _Function, home: _Scope, caller: _Scope, call: ast.Call | None = None
    ) -> Iterator[CallSite]:
        parameters = _parameters(function)
        runs = home.runs - {each.arg for each in parameters}
        runs |= {each.arg for each in parameters if each.annotation and _is_run_type(each.annotation)}
        if call:
            runs |= {each.arg for each, given in zip(parameters, call.args, strict=False) if caller.is_run(given)}
            runs |= {each.arg for each in call.keywords if each.arg and caller.is_run(each.value)}
        if not runs:
            return
        name = getattr(function, "name", "")
        self._copies[function] += 1
        if function in self._entered or (name and self._copies[function] > MOST_COPIES_OF_A_HELPER):
            line = call.lineno if call else function.lineno
            yield CallSite(line, name or "lambda", "again, as above", caller.guard, caller.helper)
        else:
            yield from self._body(function, _Scope(runs, dict(home.functions), caller.guard, name or caller.helper))

    def _named(self, node: ast.expr) -> object:
        if isinstance(node, ast.Attribute) and inspect.ismodule(owner := self._named(node.value)):
            return vars(owner).get(node.attr)
        return self._globals.get(node.id) if isinstance(node, ast.Name) else None

    def _name_of(self, node: ast.expr) -> str:
        named = self._named(node)
        if isinstance(named, Action | ScriptTarget):
            return named.name
        if isinstance(named, Definition):
            return named.reference
        if isinstance(node, ast.JoinedStr):
            return "".join(str(n.value) if isinstance(n, ast.Constant) else ast.unparse(n) for n in node.values)
        return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)


def _guarded_parts(node: ast.AST) -> Iterator[tuple[Sequence[ast.AST | None], str]]:
    """A node's children, each with the words for when it runs, if that is not simply once."""
    match node:
        case ast.If() | ast.IfExp():
            yield [node.test], ""
            for part, word in ((node.body, "if"), (node.orelse, "unless")):
                yield part if isinstance(part, list) else [part], f"{word} {ast.unparse(node.test)}"
        case ast.For() | ast.AsyncFor():
            yield [node.iter], ""
            yield node.body, _each(node)
            yield node.orelse, "unless the loop breaks"
        case ast.While():
            yield [node.test, *node.body], f"while {ast.unparse(node.test)}"
            yield node.orelse, "unless the loop breaks"
        case ast.Try() | ast.TryStar():
            yield node.body, "try"
            yield from ((n.body, f"except {ast.unparse(n.type) if n.type else ''}") for n in node.handlers)
            yield node.orelse, "if nothing was raised"
            yield node.finalbody, "finally"
        case ast.Match():
            yield [node.subject], ""
            yield from (([case.guard, *case.body], f"case {ast.unparse(case.pattern)}") for case in node.cases)
        case ast.BoolOp(values=[first, *rest]):
            yield [first], ""
            yield rest, f"{'if' if isinstance(node.op, ast.And) else 'unless'} {ast.unparse(first)}"
        case _ if isinstance(node, _Comprehension):
            outermost, *inner = node.generators
            yield [outermost.iter], ""
            made = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
            yield [*outermost.ifs, *inner, *made], _each(outermost)
        case _:
            yield list(ast.iter_child_nodes(node)), ""


def _each(loop: ast.For | ast.AsyncFor | ast.comprehension) -> str:
    return f"for {ast.unparse(loop.target)} in {ast.unparse(loop.iter)}"


def _method(callee: ast.expr, scope: _Scope) -> str:
    """Its name on the run, if that is where it is."""
    names: list[str] = []
    while isinstance(callee, ast.Attribute):
        names, callee = [callee.attr, *names], callee.value
    return ".".join(names) if names and scope.is_run(callee) and names[0] not in _NOT_CALLS else ""


def _parameters(function: _Function) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]


def _is_run_type(annotation: ast.expr) -> bool:
    return ast.unparse(annotation).strip("'").rpartition(".")[2] == "Run"


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Without the insides of the functions that it defines."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, _Function):
            yield from _own_nodes(child)
