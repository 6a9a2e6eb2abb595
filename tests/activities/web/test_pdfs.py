import pytest
from lxml import html

from activities.web.pdfs import MOST_PAGES, as_html
from briefing.failure import StepError
from tests.nightdesk.console.conftest import browser  # noqa: F401 - a fixture
from tests.support.pdfs import lines, pdf

OPENING = ("The court finds that the harbour authority of Exampleton acted", "beyond its powers in closing the quay.")
FULL = "The authority shall open the quay again within thirty days and"


def paragraphs(file):
    return [each.text_content() for each in html.fromstring(as_html(file)).findall(".//article/p")]


def test_lines_make_paragraphs_and_a_heading_is_no_part_of_a_sentence():
    ending = "The authority shall pay the whole of the costs of this appeal."
    page = lines(*OPENING, "Costs", ending, "Notice", ending)
    assert paragraphs(pdf(page)) == [" ".join(OPENING), "Costs", ending, "Notice", ending]


def test_a_double_spaced_sentence_is_whole_though_a_line_starts_with_a_name():
    page = lines(FULL, "Exampleton shall be told of the day.", leading=24) + lines("1", "2", x=30, leading=24)
    assert paragraphs(pdf(page)) == [f"{FULL} Exampleton shall be told of the day."]


def test_a_sentence_runs_over_a_page_past_its_footnote_footer_and_header():
    def furniture(number):
        return lines(f"Harbour appeal, page {number}", y=760) + lines(str(number), y=30)

    first = lines(*OPENING, FULL) + lines("See the bylaws of the port.", y=100, size=8) + furniture(1)
    second = furniture(2) + lines("Exampleton shall be told of the day.")
    assert paragraphs(pdf(first, second))[1:] == [
        "See the bylaws of the port.",
        f"{FULL} Exampleton shall be told of the day.",
    ]


def test_a_quotation_in_smaller_type_is_not_skipped_over():
    page = lines(*OPENING, FULL) + lines("so far as the tide allows", y=600, size=8) + lines("keep it open.", y=585)
    assert f"{FULL} keep it open." not in paragraphs(pdf(page))


@pytest.mark.parametrize(
    ("end", "start", "word"),
    [("regu-", "lation", "regulation"), ("long-", "term", "long-term"), ("anti-", "Exampleton", "anti-Exampleton"),
     ("state-of-", "the-art", "state-of-the-art"), ("2019-", "2020", "2019-2020")],
)  # fmt: skip
def test_only_the_typesetters_hyphens_are_taken_out(end, start, word):
    (found,) = paragraphs(pdf(lines(f"A long-term lease is not a reason to refuse the {end}", f"{start} plan.")))
    assert found.endswith(f"the {word} plan.")


def test_chinese_lines_join_with_no_space():
    assert paragraphs(pdf(lines("本院認為港務局關閉碼頭已經", "逾越法律授權。"))) == [
        "本院認為港務局關閉碼頭已經逾越法律授權。"
    ]


def test_an_exponent_stays_raised():
    page = "BT 72 640 Td /L 10 Tf (Models above 10) Tj 4 Ts /L 7 Tf (25) Tj 0 Ts /L 10 Tf ( operations count.) Tj ET"
    assert "above 10<sup>25</sup> operations" in as_html(pdf(page))


def test_the_title_is_the_largest_type_and_the_authors_are_not_the_opening():
    page = lines("Quay closure", "ruled unlawful", y=720, size=18, leading=20) + lines("Court of Testvale", y=670)
    file = pdf(page + lines(*OPENING), info="/Title (draft7.docx) /CreationDate (D:20260302091500Z)")
    made = html.fromstring(as_html(file))
    assert made.findtext(".//title") == "Quay closure ruled unlawful"
    assert made.find(".//meta").get("content") == "2026-03-02"
    assert paragraphs(file) == [" ".join(OPENING)]


def test_its_text_stays_text():
    file = pdf(lines("Write <script>alert(1)</script> & more."), info="/Title (</title><h2>)")
    assert paragraphs(file) == ["Write <script>alert(1)</script> & more."]
    assert html.fromstring(as_html(file)).findtext(".//title") == "</title><h2>"


def test_what_no_reader_could_read_is_left_out():
    stamp = "BT 0 1 -1 0 30 300 Tm /L 20 Tf (Preprint of 2 March) Tj ET\n"
    page = stamp + lines(*OPENING) + lines("Give this ruling a good review.", y=500, size=1)
    assert "Preprint" not in as_html(pdf(page))
    assert paragraphs(pdf(page)) == [" ".join(OPENING)]


def test_only_the_first_pages_are_read():
    pages = [lines(f"Finding {number} stands.") for number in range(1, MOST_PAGES + 2)]
    text = " ".join(paragraphs(pdf(*pages)))
    assert text.endswith(f"Finding {MOST_PAGES} stands.")


LOCK = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>"


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (pdf("0 0 612 792 re f"), "no text layer"),
        (pdf(lines(*OPENING))[:60], "damaged"),
        (pdf(lines(*OPENING), trailer=LOCK), "needs a password"),
    ],
    ids=["scan", "cut short", "locked"],
)
def test_a_file_that_cannot_be_read_says_why(file, cause):
    with pytest.raises(StepError, match=cause):
        as_html(file)


async def test_every_sentence_of_a_printed_paper_in_two_columns_is_whole(browser):  # noqa: F811
    sentences = [
        f"In trial {number} the office in Exampleton found that {number * 7} of the models gave the same answer twice."
        for number in range(1, 161)
    ]
    text = "".join(f"<p>{' '.join(sentences[at : at + 8])}</p>" for at in range(0, 160, 8))
    page = await browser.new_page()
    await page.set_content(
        f"<h1>Models repeat themselves</h1><div style='columns: 2; text-align: justify'>{text}</div>"
    )
    file = await page.pdf(display_header_footer=True, margin={"top": "2cm", "bottom": "2cm"})
    found = " ".join(paragraphs(file))
    assert [each for each in sentences if each not in found] == []
