"""An edition as short paragraphs of plain lines, for media that have no room for a page."""

from dataclasses import dataclass

from activities.targets.site.text import one_line
from activities.targets.site.views import Topic, edition_of, notice_of, site_of, title_of
from activities.targets.site.words import Words
from briefing.edition import Parcel


@dataclass(frozen=True)
class Line:
    text: str
    url: str | None = None
    heading: bool = False


Paragraph = list[Line]


def outline(parcel: Parcel) -> list[Paragraph]:
    site = site_of(parcel.briefing)
    edition = edition_of(parcel, site)
    head = [Line(one_line(title_of(edition, site)), edition.url if site.url else None, heading=True)]
    if notice := notice_of(edition, site.words):
        head.append(Line(notice.text))
    return [head, *(_topic(topic, site.words) for topic in edition.topics)]


def _topic(topic: Topic, words: Words) -> Paragraph:
    lines = [Line(one_line(topic.title), heading=True)]
    for passage in topic.passages:
        credit = f"{words.edited} · {passage.source.publisher}" if passage.edited else passage.source.publisher
        lines += [Line(one_line(passage.text)), Line(f"— {one_line(credit)}", passage.source.url)]
    return lines
