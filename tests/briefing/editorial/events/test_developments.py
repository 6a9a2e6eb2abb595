import pytest

from briefing.editorial.events.developments import Telling, news_signs
from briefing.editorial.events.stories import Told, remember
from tests.briefing.editorial import reports as r

FERRY = ("Ferry runs aground off Skerry", "A ferry ran aground off Skerry on Monday with 40 people aboard.")


def signs(before, later):
    known = remember(r.event("old"), r.day(old=before))
    return news_signs(Telling(r.article(later)), known, Told([known]).new_among)


def test_a_synonym_used_once_is_no_new_matter_but_a_word_that_is_returned_to_is():
    assert signs(FERRY, ("Ferry stranded off Skerry", FERRY[1])).new_matter == 0
    assert signs(FERRY, ("Skerry ferry leaks oil", "Oil is seeping from the ferry off Skerry.")).new_matter > 0


def test_a_retelling_restates_the_earlier_headline_and_a_development_moves_on():
    assert signs(FERRY, ("Trouble for ferry", "A ferry is running aground off Skerry.")).moved_on == 0
    assert signs(FERRY, ("Skerry ferry leaks oil", "Oil is seeping from the ferry.")).moved_on == 0.5


@pytest.mark.parametrize(
    ("before", "later", "is_new"),
    [
        ("The ferry sank on Monday.", "On Monday a ferry went down.", False),
        ("The ferry sank on Monday.", "The ferry was raised on Friday.", True),
        ("The ferry sank on Monday.", "The ferry went down.", False),
        ("Die Ferry sank am Montag.", "Die Ferry wurde am Freitag gehoben.", True),
        ("Ferry號今（5）日沉沒。", "Ferry號5日沉沒。", False),
        ("Ferry號今（5）日沉沒。", "Ferry號今（6）日浮起。", True),
    ],
)
def test_a_new_day_is_one_that_the_earlier_report_did_not_name(before, later, is_new):
    assert signs(("Ferry", before), ("Ferry", later)).new_day == is_new


def test_a_notice_at_the_head_of_a_page_is_not_what_the_article_leads_with():
    assert not signs(FERRY, (FERRY[0], "Get our Friday newsletter.", FERRY[1])).new_day


def test_what_was_announced_comes_about_only_when_it_is_no_longer_ahead():
    preview = ("Skerry will vote on a ferry", "Islanders will vote on buying a ferry.")
    assert signs(preview, ("Skerry votes on a ferry", "Islanders voted on buying a ferry.")).came_about == 1
    assert signs(preview, ("Skerry set to vote on a ferry", "Islanders are to vote on a ferry.")).came_about == 0
