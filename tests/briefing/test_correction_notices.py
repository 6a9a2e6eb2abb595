import pytest

from briefing.sources.correction_notices import notice_in, notice_in_headline


@pytest.mark.parametrize(
    "line",
    [
        "RETRACTED ARTICLE: Tides and the price of fish",
        "Retracted: Is the ferry safe?",
        "Editor's note: This story did not meet our standards and has been withdrawn.",
        "We have retracted this article.",
        "This report could not be confirmed and is retracted.",
        "A newer version of this paper has been withdrawn by its author",
        "【撤稿聲明】渡輪報導查證不足",
        "本报道内容失实，现已撤回。",
        "この記事は事実と異なるため、取り消します。",
        "Dieser Artikel wurde von der Redaktion zurückgezogen.",
        "Cet article a été retiré.",
        "Este artículo ha sido retirado por la redacción.",
    ],
)
def test_a_retraction(line):
    assert notice_in(line) == "retracted"


@pytest.mark.parametrize(
    "line",
    [
        "Correction, March 3, 2026: The pier is on the north side. If you see an error, write to us.",
        "CORRECTED-Harbour board buys ferries",
        "The pier is on the north side. [Correction: we first said south.]",
        "Our harbour desk contributed. CORRECTION: The pier is on the north side.",
        "(This story has been corrected to say north in paragraph 2)",
        "This article was updated on 3 March 2026 to correct the price.",
        "This article was updated on Nov. 3 to correct the price.",
        "• This article was amended on 3 March 2026.",
        "An earlier version of this report named the wrong pier.",
        "A previous version incorrectly stated the price.",
        "Corrections & clarifications: The pier is on the north side.",
        "更正啟事：碼頭位於北側。",
        "（本文原稱碼頭在南側，已更正。）",
        "【訂正】桟橋は北側でした。",
        "[정정보도] 부두는 북쪽에 있습니다",
        "In einer früheren Version dieses Artikels stand ein falscher Preis.",
        "Rectificatif : le quai est au nord.",
        "Fe de errores: el muelle está al norte.",
        "Uma versão anterior deste texto indicava outro preço.",
        "Исправление: причал находится на севере.",
    ],
)
def test_a_correction(line):
    assert notice_in(line) == "corrected"


@pytest.mark.parametrize(
    "line",
    [
        "Correction fears send shares lower",
        "Correction-proof stocks are a myth",
        "Corrections officers strike over pay",
        "Corrections",
        "Report a correction",
        "Correction: Spotted a mistake? Write to the desk.",
        "The journal retracted the paper on Monday.",
        "“This article has been retracted,” the journal's site now says.",
        "The minister was appointed in May, and this post was removed from the budget.",
        "This piece was removed from the exhibition.",
        "Lane 4: Okafor (withdrawn)",
        "Withdrawn",
        "This story has been updated with the board's reply.",
        "議員撤回提案，市府要求更正數據。",
        "更正：本文如有錯誤，請來信告知。",
        "本文探討期刊為何撤回論文。",
        "Die Korrektur an der Börse hält an.",
    ],
)
def test_the_words_alone_make_no_notice(line):
    assert notice_in(line) is None


def test_news_of_a_retraction_may_speak_of_the_paper_that_it_is_about():
    line = "This paper was retracted in May."

    assert notice_in(line, "We measure the tides.") == "retracted"
    assert notice_in(line, "A journal has retracted a study of tides.") is None


@pytest.mark.parametrize(
    ("headline", "severity"),
    [
        ("Board buys ferries (corrected)", "corrected"),
        ("Board buys ferries [Retracted] | The Coast Post", "retracted"),
        ("港務局購入渡輪（更正）", "corrected"),
        ("Ferry plan is withdrawn", None),
        ("Shares fall - correction looms", None),
    ],
)
def test_a_headline_may_end_with_its_label(headline, severity):
    assert notice_in_headline(headline) == severity
