"""Where the topics of an edition's texts came from: their sources, and the node and model that wrote them."""

from collections.abc import Mapping, Sequence

from briefing.edition import Briefing, Citation, Sentence, Topic
from briefing.news import Article
from briefing.policy.passwords import Public
from briefing.record import Record, Ref, Time
from briefing.run.state import EDITS, EVIDENCE, TOPICS, RunState
from store import values
from store.database import Transaction
from store.runs.checkpoints import NodeTrace


class AuditedEvidence(Record):
    ref: Ref
    """The SHA-256 of the stored article."""
    basis: str
    listed_by: Public | None
    published: Time | None
    fetched_at: Time


class AuditedSource(Citation):
    evidence: AuditedEvidence | None
    """None only in a version whose run a restore has lost."""


class AuditedSentence(Record):
    text: str
    quote: str
    url: str | None
    edited: bool
    translations: dict[str, str]
    quote_found: bool | None
    """Whether the stored article has the quote, as checked for this audit. None with no evidence."""


class Making(Record):
    """The attempt that first wrote a topic. Later revisions may have reused it."""

    run_id: str
    revision: int
    node: str
    attempt: int | None
    at: Time


class AuditedTopic(Record):
    id: str
    title: str
    title_edited: bool
    translations: dict[str, str]
    model: str | None
    """With none, it was made of quoted sentences."""
    made_by: Making | None
    sources: tuple[AuditedSource, ...]
    sentences: tuple[AuditedSentence, ...]


class Provenance:
    def __init__(self, tx: Transaction, traces: Mapping[str, Sequence[NodeTrace]]) -> None:
        """`traces` has each run of the edition, oldest first."""
        self._tx = tx
        self._makings: dict[Topic, Making] = {}
        for run_id, its in traces.items():
            for trace in (each for each in its if TOPICS.name in each.output_refs):
                where = trace.model_dump(include={"revision", "node", "attempt"})
                for topic in values.load(tx, trace.output_refs[TOPICS.name], TOPICS.type):
                    self._makings.setdefault(topic, Making(run_id=run_id, at=trace.finished_at, **where))

    def topics_of(self, digest: Ref, state: RunState) -> tuple[AuditedTopic, ...]:
        """`state` is that of a checkpoint which has the text, or an empty one if none has."""
        tx = self._tx
        topics = values.load(tx, digest, Briefing).topics
        refs = values.load_slot_if_written(tx, state, EVIDENCE) or {}
        articles = values.load_by_key(tx, {url: refs[url] for each in topics for url in each.urls if refs}, Article)
        # By its articles, because an edited topic keeps the id that it had when it was first edited.
        written = {each.urls: self._makings.get(each) for each in values.load_slot_if_written(tx, state, TOPICS) or ()}
        retitled = {each.id for each in values.load_slot_if_written(tx, state, EDITS) or () if each.title}
        return tuple(
            AuditedTopic(
                id=topic.id,
                title=topic.title,
                title_edited=topic.id in retitled,
                translations=topic.translations,
                model=topic.written_by,
                made_by=written.get(topic.urls),
                sources=tuple(_source(each, refs, articles.get(each.url)) for each in topic.sources),
                sentences=tuple(_sentence(each, articles.get(each.url or "")) for each in topic.sentences),
            )
            for topic in topics
        )


def _source(citation: Citation, refs: Mapping[str, Ref], article: Article | None) -> AuditedSource:
    if article is None:
        return AuditedSource(**dict(citation), evidence=None)
    when = {"published": article.published, "fetched_at": article.fetched_at}
    evidence = {"ref": refs[citation.url], "basis": article.basis, "listed_by": article.source, **when}
    return AuditedSource(**dict(citation), evidence=AuditedEvidence.model_validate(evidence))


def _sentence(sentence: Sentence, article: Article | None) -> AuditedSentence:
    return AuditedSentence(**dict(sentence), quote_found=sentence.quote in article.text if article else None)
