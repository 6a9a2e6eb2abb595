"""Edits a policy file's text in place, so that comments, order, quoting and line ends stay as their author left them.

A round trip through a YAML library lays every line out again. Here the parser only says where each value is, and the
new text is spliced in. Each edit is also made to the plain data, and the two must agree at the end.
"""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent, MappingStartEvent, NodeEvent

from briefing.failure import BadInput
from briefing.phrases import Phrase
from briefing.policy.file import read_yaml

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value."""

_ENCODINGS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_LINE_END = re.compile(r"\r\n|\r|\n")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_SPACE = r"(?:\s|#[^\r\n]*+)*+"
_COMMENT_LINE = re.compile(r"(?<![^\r\n])[ \t]*#[^\r\n]*(?:\r\n|\r|\n)")
_UNEDITABLE = Phrase("the policy file is laid out in a way that cannot be edited safely from here")


@dataclass
class _Node:
    event: Any
    start: int
    end: int
    children: list["_Node"] = field(default_factory=list)
    """Of a mapping, keys and values in turn."""

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, MappingStartEvent)

    @property
    def is_flow(self) -> bool:
        return bool(getattr(self.event, "flow_style", False))

    @property
    def is_alias(self) -> bool:
        return isinstance(self.event, AliasEvent)

    def entry(self, step: str | int) -> list["_Node"]:
        """An item, or a key and its value."""
        if isinstance(step, int):
            return [self.children[step]]
        pairs = (self.children[at : at + 2] for at in range(0, len(self.children), 2))
        return next((pair for pair in pairs if getattr(pair[0].event, "value", None) == step), [])

    def walk(self) -> Iterator["_Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


class PolicyDocument:
    """Of a file that has been read as a valid policy."""

    def __init__(self, data: bytes) -> None:
        self._mark = next((mark for mark in _ENCODINGS if data.startswith(mark)), b"")
        self._encoding = _ENCODINGS.get(self._mark, "utf-8")
        self._text = data.removeprefix(self._mark).decode(self._encoding)
        self._newline = found[0] if (found := _LINE_END.search(self._text)) else "\n"
        self.data: dict[str, Any] = _unshared(read_yaml(data, "policy.yaml"))

    def as_bytes(self) -> bytes:
        """Raises BadInput unless the text says what was meant, and nothing else has changed."""
        data = self._mark + self._text.encode(self._encoding)
        try:
            if read_yaml(data, "policy.yaml") == self.data:
                return data
        except BadInput:
            pass  # The parser's message may quote a part of the file that is not for everyone.
        raise BadInput(_UNEDITABLE)

    def set(self, place: Place, key: str, value: object) -> None:
        """In the mapping at `place`. None removes the key."""
        parent, data = self._reach(place, key), self._data_at(place)
        entry = parent.entry(key)
        if value is None and not parent.entry("<<"):  # A key that a merge may bring back is left blank instead.
            data.pop(key, None)
            if entry:
                self._cut(parent, entry)
            return
        data[key] = value
        if entry:
            self._replace(entry[1], value, after=entry[0])
        elif parent.is_flow:
            self._extend_flow(parent, [f"{self._key(key)}: {_flow(value)}"])
        else:
            lines = block_lines({key: value}, self._column(parent.children[0].start))
            self._insert_lines(self._place_for(key, parent) if not place else self._end_of_line(parent.end), lines)

    def set_in_entry(self, key: str, index: int, name: str, value: object, *, bare: str) -> None:
        """An entry that is only a text first becomes a mapping, with that text under `bare`."""
        if not isinstance(text := self.data[key][index], dict):
            node = self._reach((key,), index).children[index]
            self.data[key][index] = {bare: text}
            self._replace(node, {bare: text})
        self.set((key, index), name, value)

    def replace(self, key: str, index: int, value: object) -> None:
        if not self._tree().entry(key):
            self.set((), key, self.data[key])
        node = self._reach((key,), index).children[index]
        self.data[key][index] = value
        self._replace(node, value)

    def append(self, key: str, items: Sequence[object]) -> None:
        had = self.data.get(key) or []
        if not (had and self._tree().entry(key)):
            return self.set((), key, [*had, *items])
        parent = self._reach((key,), None)
        had.extend(items)
        if parent.is_flow:
            return self._extend_flow(parent, [_flow(each, quoted_keys=self._is_json) for each in items])
        lines = block_lines(list(items), self._column(self._dash_of(parent, parent.children[0])))
        return self._insert_lines(self._end_of_line(parent.end), lines)

    def remove(self, key: str, index: int) -> None:
        if not self._tree().entry(key):
            self.set((), key, self.data[key])
        parent = self._reach((key,), index)
        self._cut(parent, parent.entry(index))
        del self.data[key][index]
        if not (self.data[key] or parent.is_flow):
            self.data[key] = None

    def _data_at(self, place: Place) -> Any:
        data: Any = self.data
        for step in place:
            data = data[step]
        return data

    def _tree(self) -> _Node:
        open_nodes = [_Node(None, 0, 0)]
        try:
            events = list(YAML(typ="safe", pure=True).parse(self._text))
        except Exception:  # An earlier splice went wrong.
            raise BadInput(_UNEDITABLE) from None
        for event in events:
            start, end = event.start_mark.index, event.end_mark.index
            if isinstance(event, CollectionEndEvent):
                node = open_nodes.pop()
                # The parser ends a block at the next key, after comments that are not the block's own.
                node.end = end if node.is_flow else node.children[-1].end
            elif isinstance(event, NodeEvent):
                node = _Node(event, start, start + len(self._text[start:end].rstrip(" \t\r\n")))
                parent = open_nodes[-1]
                if start == end and parent.is_mapping and len(parent.children) % 2:  # A blank is just after its colon.
                    colon = re.compile(r"[ \t]*:?").match(self._text, parent.children[-1].end)
                    node.start = node.end = colon.end() if colon else start
                parent.children.append(node)
                if isinstance(event, CollectionStartEvent):
                    open_nodes.append(node)
        return open_nodes[0].children[0]

    def _reach(self, place: Place, step: str | int | None) -> _Node:
        """The collection at `place`, once no alias would carry a change of its entry `step` to anywhere else."""
        while True:
            path = [root := self._tree()]
            for depth, each in enumerate(place, 1):
                if not (entry := path[-1].entry(each)):  # It comes by a merge.
                    self.set(place[: depth - 1], str(each), self._data_at(place[:depth]))
                    break
                if entry[-1].is_alias:
                    self._replace(entry[-1], self._data_at(place[:depth]))
                    break
                path.append(entry[-1])
            else:
                inside = [] if step is None else [node for part in path[-1].entry(step) for node in part.walk()]
                if not self._spell_out_aliases(root, [*path, *inside]):
                    return path[-1]

    def _spell_out_aliases(self, root: _Node, of: Sequence[_Node]) -> bool:
        anchored = {node.event.anchor: node for node in of if node.event.anchor and not node.is_alias}
        aliases = [node for node in root.walk() if node.is_alias and node.event.anchor in anchored]
        for alias in reversed(aliases):
            self._replace(alias, self._value_of(anchored[alias.event.anchor], root, self.data))
        return bool(aliases)

    def _value_of(self, wanted: _Node, node: _Node, data: Any) -> Any:
        if node is wanted:
            return data
        at = next(at for at, child in enumerate(node.children) if child.start <= wanted.start < child.end)
        step = getattr(node.children[at - 1].event, "value", None) if node.is_mapping else at
        if node.is_mapping and not (at % 2 and step in data):
            raise BadInput(_UNEDITABLE)
        return self._value_of(wanted, node.children[at], data[step])

    def _replace(self, node: _Node, value: object, after: _Node | None = None) -> None:
        text, start = _flow(value, quoted_keys=self._is_json), node.start
        if node.start == node.end:
            if after and isinstance(value, list) and not self._tree().is_flow:
                return self._insert_lines(
                    self._end_of_line(node.end), block_lines(value, self._column(after.start) + 2)
                )
            text = f" {text}" if self._text[start - 1] == ":" else f": {text}"
        elif getattr(node.event, "style", None) in ("|", ">"):
            comment = re.search(r"[ \t]+#.*", self._text[start : self._end_of_line(start)])
            text += comment[0] if comment else ""
        elif self._text[start - 1] == ":":  # The parser begins a block just after its key's colon.
            text = f" {text}"
        return self._splice(start, node.end, text)

    def _extend_flow(self, parent: _Node, entries: Sequence[str]) -> None:
        if not parent.children:
            return self._splice(parent.end - 1, parent.end - 1, ", ".join(entries))
        start, end = parent.children[-2 if parent.is_mapping else -1].start, parent.children[-1].end
        indent = self._text[start - self._column(start) : start]
        if indent.strip() or self._end_of_line(end) >= parent.end:
            return self._splice(end, end, "".join(f", {each}" for each in entries))
        # One entry to a line, and the last may have a comment after it.
        has_comma = bool(re.compile(r"[ \t]*,").match(self._text, end))
        lines = [f"{indent}{each}," for each in entries]
        lines[-1] = lines[-1] if has_comma else lines[-1].removesuffix(",")
        self._insert_lines(self._end_of_line(end), lines)
        return self._splice(end, end, "" if has_comma else ",")

    def _cut(self, parent: _Node, entry: Sequence[_Node]) -> None:
        start, end = entry[0].start, entry[-1].end
        if parent.is_flow:
            at = parent.children.index(entry[0])
            if comma := re.compile(rf"({_SPACE}),[ \t]*").match(self._text, end):
                self._splice(end, comma.end(), comma[1])
            elif at and (comma := re.compile(rf"{_SPACE}(,[ \t]*)").match(self._text, parent.children[at - 1].end)):
                self._splice(*comma.span(1), "")
                start, end = start - len(comma[1]), end - len(comma[1])
        elif not parent.is_mapping:
            start = self._dash_of(parent, entry[0])
        line, rest = start - self._column(start), self._end_of_line(end)
        if self._text[line:start].strip() or self._text[end:rest].partition("#")[0].strip():
            # Of a list entry's first key, the next one takes the place beside the dash, if no comment is between them.
            if not parent.is_flow and "#" not in self._text[end : parent.children[2].start]:
                end = parent.children[2].start
            return self._splice(start, end, "")
        following = _LINE_END.match(self._text, rest)
        is_text = any(getattr(node.event, "style", None) in ("|", ">") for part in entry for node in part.walk())
        comments = [] if is_text else _COMMENT_LINE.findall(self._text, line, end)
        return self._splice(line, following.end() if following else rest, "".join(comments))

    def _dash_of(self, parent: _Node, item: _Node) -> int:
        at = parent.children.index(item)
        after = parent.children[at - 1].end if at else parent.start
        if not (dash := re.compile(rf"(?:[&!]\S*+{_SPACE})*+{_SPACE}-").match(self._text, after)):
            raise BadInput(_UNEDITABLE)
        return dash.end() - 1

    def _place_for(self, key: str, root: _Node) -> int:
        """Beside its sample, if a comment between two keys has one, as in a new policy. Otherwise last."""
        sample = re.compile(rf"(?:\r\n|\r|\n)# ?{key}:")
        for value, following in zip(root.children[1::2], root.children[2::2], strict=False):
            if found := sample.search(self._text, value.end, following.start):
                return found.start()
        return self._end_of_line(root.end)

    @property
    def _is_json(self) -> bool:
        return bool(re.match(r'\s*\{\s*"', self._text))

    def _key(self, key: str) -> str:
        return _flow(key) if self._is_json else _as_a_key(key)

    def _column(self, at: int) -> int:
        return at - max(self._text.rfind("\n", 0, at), self._text.rfind("\r", 0, at)) - 1

    def _end_of_line(self, at: int) -> int:
        return rest.end() if (rest := _REST_OF_LINE.match(self._text, at)) else at

    def _insert_lines(self, end_of_line: int, lines: Sequence[str]) -> None:
        self._splice(end_of_line, end_of_line, "".join(self._newline + line for line in lines))

    def _splice(self, start: int, end: int, text: str) -> None:
        self._text = self._text[:start] + text + self._text[end:]


def block_lines(value: dict[str, Any] | list[Any], indent: int = 0) -> list[str]:
    lines = []
    if isinstance(value, list):
        for item in value:
            first, *rest = block_lines(item) if isinstance(item, dict) else [_flow(item)]
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
    else:
        for key, each in zip(map(_as_a_key, value), value.values(), strict=True):
            lines += (
                [f"{key}:", *block_lines(each, 2)] if each and isinstance(each, list) else [f"{key}: {_flow(each)}"]
            )
    return [" " * indent + line for line in lines]


def _as_a_key(key: object) -> str:
    return str(key) if re.fullmatch("(?!(?:true|false|null)$)[a-z_]{2,}", str(key)) else _flow(key)


def _flow(value: object, *, quoted_keys: bool = False) -> str:
    if isinstance(value, dict):
        keys = [_flow(key) if quoted_keys else _as_a_key(key) for key in value]
        values = [_flow(each, quoted_keys=quoted_keys) for each in value.values()]
        return "{" + ", ".join(map("{}: {}".format, keys, values)) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_flow(each, quoted_keys=quoted_keys) for each in value) + "]"
    # JSON is YAML, but for a few characters that YAML forbids or takes for line ends.
    text = json.dumps(value, ensure_ascii=False, default=str)
    return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]", lambda c: f"\\u{ord(c[0]):04x}", text)


def _unshared(value: Any) -> Any:
    """An alias is loaded as the very object that it names."""
    if isinstance(value, dict):
        return {key: _unshared(each) for key, each in value.items()}
    return [_unshared(each) for each in value] if isinstance(value, list) else value
