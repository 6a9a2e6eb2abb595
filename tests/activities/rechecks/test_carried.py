"""What becomes of a carried article when its page is read again."""

import pytest

from activities.rechecks.carried import compare
from activities.web.articles import read_article
from briefing.failure import StepError
from briefing.news import Item, Page
from briefing.sources.evidence import article_alone
from tests.activities.rechecks.test_readings import BODY, HEADLINE, LEAD, TEASERS, URL
from tests.briefing.editorial.reports import NOON

ITEM = Item(url=URL, title="Board buys two electric ferries", source=URL, publisher="The Gazette", published=NOON)
DEARER = [LEAD.replace("4.5", "5.4"), *BODY[1:]]


def page(paragraphs=BODY, headline=HEADLINE, around=""):
    text = "".join(f"<p>{each}</p>" for each in paragraphs)
    html = f"<html><head><title>{headline}</title></head><body><article><h1>{headline}</h1>{text}</article>{around}"
    return Page(url=URL, fetched_at=NOON, html=html, title=headline, headline=headline)


STORED = read_article(page(), ITEM)


def test_a_new_sidebar_changes_nothing_and_the_feeds_headline_stays():
    assert compare(ITEM, STORED, page(), page(around=f"<aside>{TEASERS}</aside>")) == (STORED, "")


@pytest.mark.parametrize("first_page", [page(), None], ids=["page kept", "page pruned"])
def test_a_changed_text_and_headline_are_taken_and_the_date_stays(first_page):
    headline = "Harbour board leases two electric ferries"
    now, remark = compare(ITEM, STORED, first_page, page(DEARER, headline))
    assert (now.title, now.published, remark) == (headline, NOON, "")
    assert ("5.4 million" in now.text, "4.5 million" in now.text) == (True, False)


def test_the_editor_hears_of_a_correction():
    notice = "Correction: an earlier version of this article gave the wrong price."
    now, remark = compare(ITEM, STORED, page(), page([*DEARER, notice]))
    assert "5.4 million" in now.text
    assert "correction" in remark


def test_a_list_of_other_stories_in_its_place_means_that_it_is_gone():
    assert compare(ITEM, STORED, page(), page([], "Latest news", TEASERS))[0] is None


def test_a_wall_proves_nothing():
    with pytest.raises(StepError):
        compare(ITEM, STORED, page(), page([LEAD, "Subscribe to continue reading."]))


def test_an_abstract_stays_the_evidence_and_its_page_can_only_doubt_or_withdraw_it():
    paper = ITEM.model_copy(update={"stands_alone": True, "text": " ".join(BODY)})
    abstract = article_alone(paper, NOON)
    assert compare(paper, abstract, None, page(["Submitted in March.", *BODY])) == (abstract, "")
    revised, doubt = compare(paper, abstract, None, page(DEARER))
    assert (revised, "no longer bears out" in doubt) == (abstract, True)
    assert compare(paper, abstract, None, page(["This paper has been withdrawn by its authors.", *BODY]))[0] is None
