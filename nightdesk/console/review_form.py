"""What an editor typed into the review page, and the edits that it comes to.

The page is one form, so that no button loses what was typed. A field counts as typed if it differs from the draft that
the page showed, which its token names.

After Back or a reload, a browser puts what was typed back into fields of the same name, folded away or not. So a
field's name has the revision in it, and text can return only to the draft that it was typed into.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from briefing.edition import Briefing, Topic
from briefing.failure import BadInput
from briefing.languages import will_do
from briefing.phrases import Phrase
from briefing.run.changes import Edit, topic_named
from briefing.run.inputs import same_evidence
from briefing.run.review import explain

LINE = "line:"


@dataclass(frozen=True)
class FormLine:
    """A title or a sentence, in one language."""

    topic: Topic
    number: int
    """0 is the title."""
    language: str
    """Empty for the topic's own."""

    @property
    def id(self) -> str:
        return f"{self.topic.id}:{self.number}:{self.language}"

    def field(self, revision: int) -> str:
        return f"{LINE}{self.id}@{revision}"

    @property
    def text(self) -> str:
        """Empty for a translation that is missing."""
        if self.number == 0:
            return self.topic.translations.get(self.language, "") if self.language else self.topic.title
        sentence = self.topic.sentences[self.number - 1]
        return sentence.translations.get(self.language, "") if self.language else sentence.text

    def is_still(self, other: "FormLine") -> bool:
        """Whether `other`, of a later draft, is this line: the same title, or a sentence with the same evidence."""
        if (self.topic.id, self.language, self.number == 0) != (other.topic.id, other.language, other.number == 0):
            return False
        return self.number == 0 or same_evidence(*(each.topic.sentences[each.number - 1] for each in (self, other)))

    def edit(self, text: str) -> Edit:
        if not text:
            raise BadInput(Phrase("a title or a sentence cannot be empty: Remove takes one out"))
        words = {"sentence": self.number, "text": text} if self.number else {"title": text}
        return _edit(topic=self.topic.id, language=self.language or None, **words)


def lines_of(draft: Briefing, topic: Topic, number: int) -> list[FormLine]:
    """In the topic's own language first, since a translation is of the line as it then is."""
    wanted = [tag for tag in draft.other_languages if not will_do(topic.language, tag)]
    return [FormLine(topic, number, language) for language in dict.fromkeys(("", *wanted, *topic.translations))]


def typed_in(form: Mapping[str, object], seen: Briefing, revision: int) -> dict[FormLine, str]:
    given = ((line, one_line(form[line.field(revision)])) for line in _lines(seen) if line.field(revision) in form)
    return {line: text for line, text in given if text != one_line(line.text)}


def carried_over(typed: Mapping[FormLine, str], draft: Briefing | None) -> tuple[dict[str, str], list[str]]:
    """The typed text by the id of its line in a later draft, and what has none. What it already says is left out."""
    kept, homeless = {}, []
    for line, text in typed.items():
        home = next((each for each in (_lines(draft) if draft else ()) if line.is_still(each)), None)
        if not home:
            homeless.append(text)
        elif text != one_line(home.text):
            kept[home.id] = text
    return kept, homeless


def edit_of_button(button: str, form: Mapping[str, object], seen: Briefing) -> Edit | None:
    match button.split(":"):
        case ["up" | "down" as way, topic]:
            place = seen.topics.index(topic_named(seen.topics, topic)) + 1
            return _edit(topic=topic, position=place + (1 if way == "down" else -1))
        case ["remove", topic]:
            return _edit(topic=topic, drop=True)
        case ["remove", topic, sentence]:
            return _edit(topic=topic, sentence=sentence, drop=True)
        case ["swap", runner_up]:
            return _edit(topic=form.get(f"in-place-of:{runner_up}", ""), swap=runner_up)
    return None


def one_line(text: object) -> str:
    return " ".join(str(text).split())


def _lines(draft: Briefing) -> Iterator[FormLine]:
    for topic in draft.topics:
        for number in range(len(topic.sentences) + 1):
            yield from lines_of(draft, topic, number)


def _edit(**fields: object) -> Edit:
    try:
        return Edit.model_validate(fields)
    except ValidationError as error:
        raise BadInput(explain(error)) from None
