"""The part of a policy that editors may see and change without its file. No other key can be named from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import time
from typing import Annotated, Any, Literal
from urllib.parse import urldefrag

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from briefing.editorial.subject.line import read_line
from briefing.failure import BadInput
from briefing.phrases import Phrase, count, fault_of, joined
from briefing.plain_text import only_plain
from briefing.policy import Policy
from briefing.policy.cron import Cron
from briefing.policy.document import PolicyDocument, block_lines
from briefing.policy.examples import Examples
from briefing.policy.fields import Number, Text, WebAddress, ZoneName, time_of_day
from briefing.policy.passwords import separate_passwords, without_passwords
from briefing.policy.sources import MAX_SOURCES, Source
from briefing.policy.tags import MAX_TAGS, Tags, TagSettings, id_of, tag_named
from briefing.record import Record

ListKey = Literal["examples", "include", "exclude"]

ARXIV = "https://export.arxiv.org/api/query"
HAS_A_PASSWORD = Phrase("an address with a password or a token can only be put into the policy file itself")
_MOST_ENTRIES = 100
_NAMED_ON_RECORD = 5

Entries = Annotated[tuple[str, ...], Field(max_length=_MOST_ENTRIES)]
Names = Annotated[Entries, Field(description="Sources, each by its `name`.")]


class _Given(Record):
    model_config = ConfigDict(extra="forbid", defer_build=False)


class Search(_Given):
    query: str
    server: str = Field("", description="One of `search_servers`, or another SearXNG. By default, the first.")


class TagChange(_Given):
    """What is null stays as it is. A tag keeps its id, and so its page, under a new name."""

    id: str | None = Field(None, description="Of the tag to change. Without one, a tag is added.")
    name: str | None = None
    about: str | None = None
    translations: dict[str, str] = Field({}, description="Its name, by language tag. An empty one is removed.")


class Rules(_Given):
    """What a reviewer may change too."""

    add_include: Entries = ()
    remove_include: Entries = ()
    add_exclude: Entries = ()
    remove_exclude: Entries = ()


class PolicyChange(Rules):
    """What is null stays as it is, and an empty text removes its key."""

    name: str | None = None
    about: str | None = None
    timezone: str | None = None
    draft_at: str | None = Field(None, description="HH:MM. The days of the schedule stay.")
    publish_at: str | None = Field(None, description="HH:MM.")
    subscribe_url: str | None = None
    set_tags: tuple[TagChange, ...] = Field((), max_length=MAX_TAGS)
    remove_tags: Entries = Field((), description="Each by its id or its name.")
    add_examples: Entries = ()
    remove_examples: Entries = ()
    add_sites: Entries = Field((), description="Addresses, whose feeds are looked for.")
    add_feeds: tuple[str, ...] = Field((), max_length=MAX_SOURCES, description="Addresses, taken as they are.")
    add_searches: tuple[Search, ...] = Field((), max_length=_MOST_ENTRIES)
    mute: Names = ()
    unmute: Names = ()
    remove_sources: Names = ()
    weights: dict[str, Any] = Field({}, max_length=_MOST_ENTRIES, description="Numbers, by the source's `name`.")


class ListedSource(Record):
    name: str
    url: str
    search: str | None
    weight: float
    muted: bool


class DomainSettings(Record):
    """Nothing here is secret: an address is in its public form."""

    name: str
    about: str
    timezone: str
    draft_at: str
    every_day: bool = Field(description="False if the schedule leaves out some days.")
    publish_at: str
    subscribe_url: str
    tags: tuple[TagSettings, ...]
    examples: tuple[str, ...]
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    sources: tuple[ListedSource, ...]
    search_servers: tuple[str, ...]


def settings_of(policy: Policy) -> DomainSettings:
    return DomainSettings(
        name=policy.name or "",
        about=policy.about or "",
        timezone=policy.timezone,
        draft_at=_draft_at(policy),
        every_day=not policy.schedule or policy.schedule.split()[2:] == ["*"] * 3,
        publish_at=_clock(policy.publish_at),
        subscribe_url=without_passwords(policy.subscribe_url or ""),
        tags=policy.tags,
        examples=policy.examples,
        include=policy.include,
        exclude=policy.exclude,
        sources=tuple(ListedSource.model_validate(each, from_attributes=True) for each in policy.listed_sources),
        search_servers=tuple(search_servers(policy)),
    )


def search_servers(policy: Policy | None) -> dict[str, dict[str, Any]]:
    """Those that the operator or Nightdesk has named, each with the keys of a source that searches it."""
    servers: dict[str, dict[str, Any]] = {}
    for source in policy.listed_sources if policy else ():
        if source.search:
            keys = source.model_dump(include={"url", "kind", "public_only"})
            servers.setdefault(
                source.url, keys | ({"headers_env": dict(source.headers_env)} if source.headers_env else {})
            )
    if policy and (url := policy.evidence.searxng_url):
        servers.setdefault(url, {"url": url})
    return {url: keys for url, keys in servers.items() if url != ARXIV} | {ARXIV: servers.get(ARXIV, {"url": ARXIV})}


def lets_all_pass(policy: Policy) -> bool:
    """Then a first `include` rule would shut out all else."""
    return not (read_line(policy.about or "").wanted or policy.examples or policy.include)


@dataclass(frozen=True)
class Edited:
    data: bytes
    summary: str
    """For the record. Empty if nothing has changed."""
    to_add: str
    to_remove: str
    """The lines for a person who has to make the change by hand. No other line of the file is among them."""


def edited(data: bytes, policy: Policy, change: PolicyChange, new_sources: Sequence[dict[str, Any]] = ()) -> Edited:
    """`policy` is what `data` says. `new_sources` are the entries that the change's addresses and searches led to."""
    editor = _Editor(PolicyDocument(data), policy)
    editor.set_keys(change)
    editor.edit_list(
        "examples",
        [checked(Examples, [_lines(each)], Phrase("an example"))[0] for each in change.add_examples],
        change.remove_examples,
    )
    editor.edit_list("include", [*map(_rule, change.add_include)], change.remove_include)
    editor.edit_list("exclude", [*map(_rule, change.add_exclude)], change.remove_exclude)
    for name in change.remove_tags:
        editor.remove_tag(name)
    for each in change.set_tags:
        editor.set_tag(each)
    editor.add_sources(new_sources)
    editor.change_sources(change)
    if change.add_include and lets_all_pass(policy) and not (change.about or change.add_examples):
        raise BadInput(
            Phrase("every story passes already, as no subject is set. To follow one would shut out the rest")
        )
    to_add, to_remove = ("\n".join(block_lines(each)) for each in (editor.to_add, editor.to_remove))
    return Edited(editor.document.as_bytes(), joined("; ", editor.done), to_add, to_remove)


def checked(kind: Any, value: object, what: str) -> Any:
    """As the policy's reader would take it, with a fault that names the field and not the key."""
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
        raise BadInput(joined(": ", [what, fault_of(fault, message)])) from None


def plain_keys(change: PolicyChange) -> dict[str, str | None]:
    """The keys that take a text, of those that the change names."""
    keys: dict[str, str | None] = {}
    if change.name is not None:
        keys["name"] = (name := " ".join(_lines(change.name).split())) and checked(Text, name, Phrase("the name"))
    if change.about is not None:
        keys["about"] = (about := _lines(change.about)) and checked(Text, about, Phrase("the subject"))
    if change.timezone is not None:
        keys["timezone"] = (zone := change.timezone.strip()) and checked(ZoneName, zone, Phrase("the time zone"))
    if change.publish_at is not None:
        keys["publish_at"] = _clock(_time(change.publish_at))
    if change.subscribe_url is not None:
        keys["subscribe_url"] = (url := change.subscribe_url.strip()) and checked(
            WebAddress, url, _KEYS["subscribe_url"]
        )
        if without_passwords(url) != url:
            raise BadInput(HAS_A_PASSWORD)
    return {key: value or None for key, value in keys.items()}


def schedule_at(typed: str, old: str | None) -> str | None:
    days = old.split()[2:] if old else ["*"] * 3
    return " ".join([str(at.minute), str(at.hour), *days]) if (at := _time(typed)) else None


class _Editor:
    def __init__(self, document: PolicyDocument, policy: Policy) -> None:
        self.document, self._policy = document, policy
        self.done: list[str] = []
        self.to_add: dict[str, Any] = {}
        self.to_remove: dict[str, Any] = {}

    def set_keys(self, change: PolicyChange) -> None:
        keys, policy = plain_keys(change), self._policy
        if change.draft_at is not None and _clock(_time(change.draft_at)) != _draft_at(policy):
            keys["schedule"] = schedule_at(change.draft_at, policy.schedule)
        for key, value in keys.items():
            old = (_clock(policy.publish_at) or None) if key == "publish_at" else getattr(policy, key)
            if value != old:
                self.document.set((), key, value)
                (self.to_add if value else self.to_remove)[key] = value or old
                shown = (_draft_at(policy), _clock(_time(change.draft_at or ""))) if key == "schedule" else (old, value)
                self.done.append(_changed(_KEYS[key], *shown))

    def edit_list(self, key: ListKey, add: Sequence[str], remove: Sequence[str]) -> None:
        gone = {_lines(each) for each in remove} - set(add)
        if unknown := gone - set(had := self._texts(key)):
            raise BadInput(Phrase("“{entry}” is not in the policy", min(unknown)))
        if new := [each for each in dict.fromkeys(add) if each not in had]:
            self.document.append(key, new)
            self.to_add[key] = new
        for index in reversed([index for index, each in enumerate(had) if each in gone]):
            self.document.remove(key, index)
            self.to_remove.setdefault(key, []).append(had[index])
        self.done += [_ADDED[key](each) for each in new] + [_REMOVED[key](each) for each in sorted(gone)]

    def set_tag(self, change: TagChange) -> None:
        tags, old = self._tags(), self._tag_named(change.id) if change.id else None
        fields: dict[str, Any] = old.model_dump(mode="json") if old else {"name": "", "translations": {}}
        if change.name is not None:
            name = " ".join(_lines(change.name).split())
            # One that gives its name in each language has the first among them.
            names = {tag: name if each == fields["name"] else each for tag, each in fields["translations"].items()}
            fields |= {"name": name, "translations": names}
        if change.about is not None:
            fields["about"] = _lines(change.about)
        names = fields["translations"] | {tag: _lines(each) for tag, each in change.translations.items()}
        fields["translations"] = {tag: each for tag, each in names.items() if each}
        if (new := checked(TagSettings, fields, Phrase("the tag"))) == old:
            return
        checked(Tags, [new if each == old else each for each in tags] if old else [*tags, new], Phrase("the tags"))
        self._write_tag(tags.index(old) if old else len(tags), _tag_entry(new))
        self.to_add.setdefault("tags", []).append(_tag_entry(new))
        if not old:
            self.done.append(Phrase("added the tag “{name}”", new.name))
            return
        self.to_remove.setdefault("tags", []).append(_tag_entry(old))
        was, now = (joined(": ", [" / ".join(each.names), each.about]) for each in (old, new))
        self.done.append(_changed(Phrase("the tag"), was, now))

    def remove_tag(self, name: str) -> None:
        self._write_tag(self._tags().index(tag := self._tag_named(name)), None)
        self.to_remove.setdefault("tags", []).append(_tag_entry(tag))
        self.done.append(Phrase("removed the tag “{name}”", tag.name))

    def _write_tag(self, index: int, entry: dict[str, Any] | None) -> None:
        """In the form that the file has its tags in. None removes it, and an index past the last adds it."""
        document, entries = self.document, [*map(_tag_entry, self._tags())]
        written = document.data.get("tags") or []
        by_name = isinstance(written, dict) and "name" not in written
        if not (by_name or isinstance(written, list)):
            document.set((), "tags", written := entries)
        if entry is None and len(entries) == 1:
            document.set((), "tags", None)
        elif entry is None and by_name:
            document.set(("tags",), [*written][index], None)
        elif entry is None:
            document.remove("tags", index)
        elif index < len(entries):
            self._rewrite_tag([*written][index] if by_name else index, entries[index], entry)
        elif by_name:
            document.set(("tags",), entry["name"], _under(entry["name"], entry))
        else:
            document.append("tags", [entry])

    def _rewrite_tag(self, at: str | int, old: dict[str, Any], new: dict[str, Any]) -> None:
        """Of a section only the keys that differ, so that the comments on the others stay."""
        document, written = self.document, self.document.data["tags"][at]
        is_a_section = isinstance(written, dict) and isinstance(written.get("name", at), str)
        if is_a_section and ("name" in written or len(new) > 1):
            for key in (key for key in new | old if new.get(key) != old.get(key) and key != "id"):
                document.set(("tags", at), key, new.get(key))
            if new["name"] != old["name"]:
                document.set(("tags", at), "id", new.get("id", id_of(new["name"])))
        elif isinstance(at, str):
            document.set(("tags",), at, _under(at, new))
        else:
            document.replace("tags", at, new)

    def _tags(self) -> list[TagSettings]:
        return list(checked(Tags, self._public("tags"), Phrase("the tags")))

    def _tag_named(self, name: str) -> TagSettings:
        if not (tag := tag_named(self._tags(), name)):
            raise BadInput(Phrase("“{entry}” is not in the policy", name))
        return tag

    def add_sources(self, entries: Sequence[dict[str, Any]]) -> None:
        had = {each.name for each in self._policy.listed_sources}
        new = {name: each for each in entries if (name := Source.model_validate(each).name) not in had}
        if not new:
            return
        if len(had) + len(new) > MAX_SOURCES:
            raise BadInput(Phrase("a domain may have at most {most:,} sources", MAX_SOURCES))
        # A search of a server that the policy names needs that server's password, which nothing else may borrow.
        written, servers = self._policy.written, search_servers(self._policy)
        protected = {urldefrag(url).url for url in written}
        for each in new.values():
            if urldefrag(each["url"]).url in protected and not ("search" in each and each["url"] in servers):
                raise BadInput(Phrase("{url} is in the policy file already, with a password", each["url"]))
        self.document.append(
            "sources", [each | {"url": written.get(each["url"], each["url"])} for each in new.values()]
        )
        self.to_add["sources"] = [{key: each[key] for key in each if key != "headers_env"} for each in new.values()]
        self.done.append(Phrase("added {sources}", sources_in_words(list(new))))

    def change_sources(self, change: PolicyChange) -> None:
        for name, typed in change.weights.items():
            weight = checked(Annotated[Number, Field(gt=0, le=10)], typed, Phrase("the weight"))
            if self._set_in_source(name, "weight", int(weight) if weight.is_integer() else weight, usual=1):
                self.done.append(Phrase("gave {url} the weight {weight:g}", name, weight))
        for name in change.mute:
            if self._set_in_source(name, "muted", True, usual=False):
                self.done.append(Phrase("muted {url}", name))
        for name in change.unmute:
            if self._set_in_source(name, "muted", False, usual=False):
                self.done.append(Phrase("unmuted {url}", name))
        # All are found first, as removing one of two accounts of a feed renames the other.
        found = {index: source for name in change.remove_sources for index, source in self._named(name)}
        for index in sorted(found, reverse=True):
            self.document.remove("sources", index)
            self.to_remove.setdefault("sources", []).append(_naming(found[index]))
        self.done += [Phrase("removed {url}", name) for name in change.remove_sources]
        if all(each.muted for each in self._sources()):
            raise BadInput(Phrase("a domain needs one source that is not muted, so add another first"))

    def _set_in_source(self, name: str, key: str, value: object, *, usual: object) -> bool:
        differing = [(index, source) for index, source in self._named(name) if getattr(source, key) != value]
        for index, source in differing:
            self.document.set_in_entry("sources", index, key, None if value == usual else value, bare="url")
            self.to_add.setdefault("sources", []).append(_naming(source) | {key: value})
        return bool(differing)

    def _named(self, name: str) -> list[tuple[int, Source]]:
        """A source may be listed twice."""
        wanted = without_passwords(name.strip())
        if found := [(index, each) for index, each in enumerate(self._sources()) if each.name == wanted]:
            return found
        raise BadInput(Phrase("{url} is not one of the policy's sources", wanted))

    def _sources(self) -> list[Source]:
        return [Source.model_validate(each) for each in self._public("sources")]

    def _texts(self, key: ListKey) -> list[str]:
        return [_lines(str(each["url"] if isinstance(each, dict) else each)) for each in self._public(key)]

    def _public(self, key: str) -> list[Any]:
        return separate_passwords(self.document.data)[0].get(key) or []


def sources_in_words(names: Sequence[str]) -> str:
    return joined(", ", names) if len(names) <= _NAMED_ON_RECORD else count(len(names), "source")


_KEYS = {
    "name": Phrase("the name"),
    "about": Phrase("the subject"),
    "timezone": Phrase("the time zone"),
    "schedule": Phrase("the time to draft"),
    "publish_at": Phrase("the time to publish"),
    "subscribe_url": Phrase("the address to subscribe at"),
}
_ADDED = {
    "examples": lambda entry: Phrase("added the example “{entry}”", entry),
    "include": lambda entry: Phrase("followed “{entry}”", entry),
    "exclude": lambda entry: Phrase("muted “{entry}”", entry),
}
_REMOVED = {
    "examples": lambda entry: Phrase("removed the example “{entry}”", entry),
    "include": lambda entry: Phrase("stopped following “{entry}”", entry),
    "exclude": lambda entry: Phrase("unmuted “{entry}”", entry),
}


def _changed(what: str, before: str | None, after: str | None) -> str:
    if not before:
        return Phrase("set {what} to “{after}”", what, after)
    if not after:
        return Phrase("cleared {what}, which was “{before}”", what, before)
    return Phrase("changed {what} from “{before}” to “{after}”", what, before, after)


def _tag_entry(tag: TagSettings) -> dict[str, Any]:
    given = tag.model_dump(mode="json", exclude={"id"} if tag.id == id_of(tag.name) else None)
    return {key: value for key, value in given.items() if value}


def _under(key: str, entry: dict[str, Any]) -> object:
    """A tag's entry, as the value of that key."""
    if entry["name"] != key:
        return {"id": id_of(entry["name"])} | entry
    rest = {name: each for name, each in entry.items() if name != "name"}
    return rest["about"] if set(rest) == {"about"} else rest


def _naming(source: Source) -> dict[str, Any]:
    return source.model_dump(include={"url", "search"})


def _lines(typed: str) -> str:
    """A browser ends a line with two characters, and a pasted text may have some that cannot be seen."""
    return "\n".join(only_plain(" ".join(line.split())) for line in typed.splitlines()).strip()


def _rule(typed: str) -> str:
    rule = " ".join(_lines(typed).split())
    if not any(map(str.isalnum, rule)):
        raise BadInput(Phrase("give a few words, or the address of a site"))
    if without_passwords(rule) != rule:
        raise BadInput(HAS_A_PASSWORD)
    return str(checked(Text, rule, Phrase("the words")))


def _time(typed: str) -> time | None:
    try:
        return time_of_day(typed) if typed.strip() else None
    except ValueError:
        raise BadInput(Phrase("“{typed}” is not a time of day: write it as 07:30", typed[:40])) from None


def _clock(at: time | None) -> str:
    return f"{at:%H:%M}" if at else ""


def _draft_at(policy: Policy) -> str:
    return _clock(Cron.parse(policy.schedule).first_time) if policy.schedule else ""
