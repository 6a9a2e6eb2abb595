"""Invented editions to send."""

import hashlib
from datetime import UTC, date, datetime, timedelta

from briefing.edition import Briefing, Citation, Parcel, Sentence, Topic

DAY = date(2026, 12, 25)


def topic(title="Harbour ferry goes electric", *texts, url="https://gazette.example/ferry", **changes):
    texts = texts or ("The harbour's first electric ferry sailed on Friday.", "It carries 300 passengers.")
    fields = {
        "id": hashlib.sha256(title.encode()).hexdigest()[:8],
        "title": title,
        "language": "en",
        "urls": (url,),
        "sources": (Citation(url=url, title=f"Report: {title}", publisher="Harbour Gazette"),),
        "sentences": tuple(Sentence(text=text, quote=text, url=url) for text in texts),
    }
    return Topic(**fields | changes)


def withdrawal(version=2, **changes):
    return parcel(version=version, topics=(), **changes).model_copy(update={"kind": "withdrawn", "corrected": False})


def parcel(*given, day=DAY, version=1, **changes):
    fields = {
        "domain": "harbour",
        "date": day,
        "name": "Harbour Daily",
        "about": "Ships, tides and the waterfront",
        "language": "en",
        "site_url": None,
        "topics": given or (topic(),),
    }
    briefing = Briefing(**fields | changes)
    return Parcel(
        key=f"key-{day}-{version}",
        kind="published",
        version=version,
        corrected=version > 1,
        digest=hashlib.sha256(briefing.model_dump_json().encode()).hexdigest(),
        authorised_at=datetime(day.year, day.month, day.day, 8, 30, tzinfo=UTC) + timedelta(hours=version),
        briefing=briefing,
    )


FERRY = "https://gazette.example/ferry"
BY_MODEL = {"zh-TW": "model"}


def translated(
    title="Ferry sails", text="The ferry sailed on Friday.", chinese=("渡輪啟航", "渡輪於週五啟航。"), **changes
):
    """A quoted English topic that is also in Chinese."""
    sentence = Sentence(text=text, quote=text, url=FERRY, translations={"zh-TW": chinese[1]}, translated_by=BY_MODEL)
    return topic(
        title, **{"sentences": (sentence,), "translations": {"zh-TW": chinese[0]}, "translated_by": BY_MODEL} | changes
    )


def written(**changes):
    """A model's English topic that is also in Chinese."""
    sentence = Sentence(
        text="A new ferry is running.",
        quote="It sailed at noon.",
        url=FERRY,
        translations={"zh-TW": "新渡輪已經上路。"},
        translated_by=BY_MODEL,
    )
    return translated(**{"sentences": (sentence,), "written_by": "quill-7b"} | changes)


def bilingual(*given, **changes):
    return parcel(*given or (translated(),), **{"other_languages": ("zh-TW",)} | changes)
