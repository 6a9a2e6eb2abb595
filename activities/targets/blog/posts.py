"""What a blog's post says for a parcel, before any platform's own escaping."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from activities.targets.site.renderer import Templates
from activities.targets.site.text import one_line
from activities.targets.site.views import edition_of, site_of, title_of
from briefing.edition import Parcel


@dataclass(frozen=True)
class BlogPost:
    """All but `html` is plain text. A withdrawal's post is the notice, with none of the edition's text."""

    title: str
    html: str
    excerpt: str
    tags: dict[str, str]
    """Names, by slug."""


def post_of(parcel: Parcel, templates: Path, language: str | None) -> BlogPost:
    """Raises SiteError."""
    site = site_of(parcel.briefing, language)
    edition = edition_of(parcel, site)
    tags = {_in_language(_slug(tag.id), language): tag.name for topic in edition.topics for tag in topic.tags}
    html = Templates(templates, forgiving=edition.withdrawn).entry(site, edition)
    return BlogPost(one_line(title_of(edition, site)), html, one_line(edition.summary), tags)


def slug_of(parcel: Parcel, language: str | None) -> str:
    """The slug to ask for. A blog gives another if it is taken, and a person can change it."""
    words = f"{parcel.briefing.domain}-{parcel.briefing.date}".split("-")
    return _in_language("-".join(filter(None, words)), language)


def name_of(parcel: Parcel, language: str | None) -> str:
    """One word that is the same for every version of the edition, and for no other site's or language's."""
    whose = f"{parcel.site_id or ''} {parcel.briefing.domain} {parcel.briefing.date} {language or ''}"
    return f"nightdesk{hashlib.sha256(whose.encode()).hexdigest()[:20]}"


def _slug(tag_id: str) -> str:
    """One that no blog respells. They would make one tag of C, C++ and C#."""
    return (
        tag_id if re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", tag_id) else hashlib.sha256(tag_id.encode()).hexdigest()[:10]
    )


def _in_language(slug: str, language: str | None) -> str:
    return f"{slug}-{language.lower()}" if language else slug
