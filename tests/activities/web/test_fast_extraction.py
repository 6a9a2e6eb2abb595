"""What trafilatura gets right only when it is not told to be fast."""

from datetime import UTC, datetime

from activities.web.articles import read_article
from activities.web.extraction import extract_text
from briefing.news import Item, Page

HEADLINE = "Harbour board agrees to rebuild the north quay"
STORY = [
    f"<p>The harbour board said on Monday that stage {n} of the work to rebuild the north quay would begin in spring, "
    "after engineers found that the piles had rotted, and that boats would be moved.</p>"
    for n in range(8)
]
OTHER = "Police arrested two men on Tuesday after a fire at a warehouse, and said that more arrests were likely."


def page(body):
    html = f"<html><head><title>{HEADLINE}</title></head><body>{body}</body></html>"
    return Page(url="https://news.example/quay", fetched_at=datetime(2026, 3, 2, tzinfo=UTC), html=html, title=HEADLINE)


def test_another_storys_teaser_is_not_evidence():
    read = page(f"<div><h1>{HEADLINE}</h1>{''.join(STORY)}</div><div class='teaser'><p>{OTHER}</p></div>")
    assert OTHER not in read_article(read, Item(url=read.url, title=HEADLINE, source="s", publisher="p")).text


def test_a_long_text_of_short_chinese_paragraphs_is_found():
    lines = [
        f"港務局週一表示，北碼頭第{n}期重建工程將於春季展開，工程人員發現基樁已經腐蝕，漁船將移往他處。"
        for n in range(70)
    ]
    body = f"<article>{''.join(STORY[:6])}</article><div><h1>北碼頭重建</h1><p>{'</p><p>'.join(lines)}</p></div>"
    assert lines[0] in extract_text(page(body))
