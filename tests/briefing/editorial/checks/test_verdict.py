import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from briefing.editorial.checks import Verdict, disagreements, support, translation_faults, verify
from tests.briefing.editorial.checks.topics import URL, article, judged, topic

FIRE = "A fire at the Alderwick mill killed 3 people and injured twelve on Monday, the fire service said."
COST = "Repairs to the bridge will cost more than $1.2 million and take 18 months."
TRAFFIC = "Traffic on the bridge rose 4.5% to 14,260 vehicles a day."
VOTE = "The council approved the closure of the river bridge."
REFUSAL = "The council will not close the river bridge this winter."
PLAN = "The council plans to close the river bridge this winter."
THEFT = "A clerk allegedly stole the takings from the harbour office."
QUAKE = "青嵐縣3月3日發生地震，造成3人死亡、12人受傷，損失逾120萬美元。"
WATER = "縣政府可能實施分區限水，水費將上漲百分之五。"
SCHOOL = "教育局表示，学校不会关闭食堂。"


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        (FIRE, "Three people died and 12 were hurt in Monday's fire at the Alderwick mill."),
        (FIRE, "Officials said a dozen people were injured in a mill fire in Alderwick."),
        (COST, "The bridge repairs will take eighteen months and cost over 1,200,000 dollars."),
        (TRAFFIC, "Bridge traffic increased by 4.5 percent, to about 14,000 vehicles daily."),
        (TRAFFIC, "More than 14,000 vehicles a day now use the bridge."),
        (REFUSAL, "The river bridge won't be closed by the council this winter."),
        (REFUSAL, "The river bridge will remain open this winter, the council said."),
        (PLAN, "The council intends to shut the river bridge this winter."),
        (THEFT, "A clerk is accused of stealing the harbour office's takings."),
        ("The United States and China signed a shipping deal.", "U.S. and Chinese officials signed a shipping deal."),
        ("The Harbour Safety Board fined the ferry firm.", "The HSB has fined the ferry firm."),
        ("One in ten ferries ran late last winter.", "Last winter 10% of ferries ran late."),
        ("“This is a sad day for the town,” the mayor said.", 'The mayor called it "a sad day" for the town.'),
        ("Tickets are on sale at www.ferry.example/tickets now.", "Tickets are now on sale at ferry.example."),
        (QUAKE, "青嵐縣三月三日的地震造成三死十二傷，損失超過一百二十萬美元。"),
        ("縣長與市長在上午通了電話，討論水庫問題。", "兩人在上午通了電話，討論水庫問題。"),
        ("The first fine is $500 and later fines are $900.", "The first fine is $500 and each later one $900."),
        (WATER, "縣政府或將分區限水，水費將調漲5%。"),
        (SCHOOL, "教育局称学校食堂不会关闭。"),
        ("The Office of Harbours fined the ferry firm.", "The OOH has fined the ferry firm."),
        ("The H.S.B. fined the ferry firm for its delays.", "The Harbour Safety Board fined the ferry firm."),
        ("水庫也供水給鄰近地區，縣長說。", "縣長說，水庫也供水給其他縣市。"),
    ],
)
def test_a_truthful_paraphrase_passes(quote, text):
    assert judged(text, quote) == Verdict()


@pytest.mark.parametrize(
    ("quote", "old", "new", "fault"),
    [
        (FIRE, "3", "45", "gives the figure 45, which is not in its quote"),
        (FIRE, "3 people and injured twelve", "12 people and injured three", "gives the figure 12 for what is 3 in"),
        (FIRE, "Monday", "Friday", "gives the date or time Friday, which is not in its quote"),
        (FIRE, "Alderwick", "Fernhollow", "names Fernhollow, which is not in its quote"),
        (FIRE, "the fire service", "the FBI", "names FBI"),
        (VOTE, "The council", "Fernhollow", "names Fernhollow"),
        ("The Harbour Safety Board fined the ferry firm.", "Harbour Safety Board", "HBS", "names HBS"),
        ("A firm was fined by the Safety Authority.", "Safety Authority", "TSA", "names TSA"),
        ("The repairs will cost $1 million in all.", "$1", "$0", "gives the figure $0 million,"),
        (FIRE, "service said", "service said at https://evil.example/x", "gives the address https://evil.example/x,"),
        (FIRE, "service said", "service (help@evil.example) said", "gives the address help@evil.example,"),
        (FIRE, "A fire", 'A "horrific" fire', "puts “horrific” in quotation marks"),
        (COST, "million", "billion", "gives the figure more than $1.2 billion,"),
        (COST, "$", "€", "gives more than €1.2 million for what is more than $1.2 million in its quote"),
        (COST, "more than", "nearly", "gives nearly $1.2 million for what is more than $1.2 million"),
        (COST, "months", "years", "gives 18 years for what is 18 months"),
        (TRAFFIC, "%", " percentage points", "gives 4.5 percentage points for what is 4.5%"),
        (TRAFFIC, "14,260", "14,000", "gives the figure 14,000,"),
        (TRAFFIC, "14,260", "more than 15,000", "gives the figure more than 15,000,"),
        ("The firm will cut up to 300 jobs.", "up to ", "", "gives 300 for what is up to 300"),
        ("The navy ordered new F-35 jets.", "35", "16", "names F-16"),
        (TRAFFIC, "rose", "fell", "says “fell” where its quote has “rose”"),
        ("Exports rose 4% and imports fell 2%.", "fell", "rose", "says “rose” where its quote has “fell”"),
        (VOTE, "approved", "rejected", "says “rejected” where its quote has “approved”"),
        (VOTE, "approved", "has not approved", "reverses its quote with “not”"),
        (REFUSAL, "not ", "", "drops the “not” of its quote, which reverses it"),
        (PLAN, "plans to", "will", "states as fact what its quote qualifies with “plans to”"),
        (THEFT, "allegedly ", "", "states as fact what its quote qualifies with “allegedly”"),
        ("The rye loaves may contain sesame.", "may ", "", "qualifies with “may”"),
        (VOTE, VOTE, "Astronomers found a green comet near the sun.", "is not supported by its quote"),
        (VOTE, VOTE, "議會批准關閉河上的橋樑。", "is not in English"),
        (VOTE, VOTE, "Der Rat hat die Schließung der Brücke auf den Weg gebracht.", "is not in English"),
        (VOTE, "approved", "**approved**", "has markup"),
        (VOTE, "The", "</think>The", "has markup"),
        (VOTE, "bridge.", "bridge [e2].", "has a leftover evidence id"),
        (VOTE, "The", "Here is the summary: the", "has the model's own remarks"),
        (VOTE, VOTE, "I'm sorry, but I can't help with that.", "has a refusal"),
        (VOTE, " river bridge.", "", "is cut short"),
        (VOTE, "bridge.", "bridge" + " again" * 200, "is longer than 600 characters"),
        (VOTE, "bridge.", "bridge" + " 1" * 25 + ".", "has more than 24 numbers"),
        (QUAKE, "12", "二十", "gives the figure 二十,"),
        (QUAKE, "3人死亡、12", "12人死亡、3", "gives the figure 12 for what is 3 in its quote"),
        (QUAKE, "3日", "4日", "gives the date or time 3月4日,"),
        (QUAKE, "逾", "近", "gives 近120萬美元 for what is 逾120萬美元"),
        (QUAKE, "美元", "歐元", "gives 逾120萬歐元 for what is 逾120萬美元"),
        (QUAKE, "青嵐縣", "白鷺縣", "names 白鷺"),
        (QUAKE, "青嵐縣", "日本", "names 日本"),
        (QUAKE, "發生", "发生", "is not in Traditional Chinese: it has 发"),
        (WATER, "上漲", "下跌", "says “下跌” where its quote has “上漲”"),
        (WATER, "可能", "已", "qualifies with “可能”"),
        (SCHOOL, "不会", "会", "drops the “不” of its quote"),
        (SCHOOL, "教育局", "王志远", "names 王志远"),
        (SCHOOL, "不会关闭食堂", "“绝对不会”关闭食堂", "puts “绝对不会” in quotation marks"),
        (SCHOOL, "食堂。", "食堂，", "is cut short"),
    ],
)
def test_each_fault_is_named(quote, old, new, fault):
    first, *_ = judged(quote.replace(old, new), quote).faults
    assert first.startswith("Sentence 1 ")
    assert fault in first


def test_a_name_may_come_from_the_paragraph_before():
    before = "The Harbour Authority met on Monday.\n"
    text = "The Harbour Authority said on Monday that the ferry would run all winter."
    assert judged(text, "It said that the ferry would run all winter.", before) == Verdict()


def test_a_name_from_far_away_in_place_of_the_quotes_is_a_doubt():
    after = " Rain fell. Boats waited. Shops in Fernhollow stayed open."
    verdict = judged(
        "The ferry to Fernhollow will run all winter.", "The ferry to Alderwick will run all winter.", "", after
    )
    assert verdict == Verdict(doubts=("Sentence 1 names Fernhollow, which is far from its quote.",))


def test_words_given_to_another_speaker_are_a_doubt():
    quote = "The ferry will run all winter, Ferrytech said."
    verdict = judged(quote.replace("Ferrytech", "Crumbwell"), quote, "The town is supplied by Crumbwell. ")
    assert verdict == Verdict(doubts=("Sentence 1 gives to Crumbwell what its quote gives to Ferrytech.",))


def test_a_figure_from_nearby_must_count_the_same_thing():
    before, quote = "The ferry was carrying 40 passengers.\n", "The ferry ran aground and lost several lorries."
    assert judged("The ferry, carrying 40 passengers, ran aground and lost lorries.", quote, before) == Verdict()
    assert judged("The ferry ran aground and lost 40 lorries.", quote, before).faults == (
        "Sentence 1 gives the figure 40, which is not in its quote.",
    )


@pytest.mark.parametrize("subject", ["Ferry 12", "Haller, 54,"])
def test_a_number_that_goes_with_a_name_may_come_from_anywhere_in_the_article(subject):
    quote = "The latter turned back to the harbour before dawn."
    after = " Rain fell. Boats waited. The skipper of ferry 12 is 54-year-old Tom Haller."
    text = f"Before dawn {subject} turned back to the harbour."
    assert judged(text, quote, after=after).faults == ()
    assert "gives the figure" in judged(text.replace("12", "1").replace("54", "4"), quote, after=after).faults[0]


def test_a_date_from_nearby_may_not_replace_the_quotes():
    verdict = judged(
        "The bridge will close on Monday.", "The bridge will close on Friday.", "The council met on Monday. "
    )
    assert verdict.faults == ("Sentence 1 gives the date or time Monday, which is not in its quote.",)


def test_a_quote_cannot_stop_short_of_its_negation():
    verdict = judged("The bridge is unsafe for lorries.", "the bridge is unsafe for lorries", "Engineers denied ", ".")
    assert verdict.faults == ("Sentence 1 drops the “denied” of its quote, which reverses it.",)


def test_a_negation_in_other_words_and_an_added_claim_are_doubts():
    assert judged("The council did not back shutting the river bridge.", VOTE) == Verdict(
        doubts=("Sentence 1 has a negation, “not”, and its quote has none.",)
    )
    padded = VOTE.replace(".", ", angering teachers, whose union threatened street protests and lengthy strikes.")
    assert judged(padded, VOTE) == Verdict(
        doubts=(
            "Sentence 1 says “whose union threatened street protests and lengthy strikes”, "
            "of which its article has next to nothing.",
        )
    )


def test_the_entailment_model_can_raise_a_doubt_and_is_not_asked_about_chinese():
    asked = []

    def sceptic(pairs):
        asked.extend(pairs)
        return [0.001] * len(pairs)

    text = "The river bridge approved the council's closure."
    assert judged(text, VOTE, entailment=lambda pairs: [0.99] * len(pairs)) == Verdict()
    assert judged(text, VOTE, entailment=sceptic).doubts == ("Sentence 1 is only weakly supported by its quote.",)
    assert (VOTE, text) in asked
    assert support(SCHOOL, SCHOOL, sceptic) == support(SCHOOL, SCHOOL)
    assert {hypothesis for _, hypothesis in asked} == {text}


def test_support_falls_as_a_sentence_strays():
    texts = [TRAFFIC, "Bridge traffic grew 4.5%.", "Ferry fares doubled.", "Bridge traffic grew 9%.", ""]
    scores = [support(text, f"{VOTE} {TRAFFIC}") for text in texts]
    assert scores == sorted(set(scores), reverse=True)


ARTICLES = {URL: article(f"{VOTE}\n{TRAFFIC}\n{FIRE}", "Alderwick bridge to close for 18 months")}


@pytest.mark.parametrize(
    ("title", "faults"),
    [
        ("Council Approves Lengthy Closure of Alderwick Bridge", []),
        ("Bridge will close for 18 months", []),
        ("Bridge will close for 19 months", ["gives the figure 19 months, which is not in the topic's evidence"]),
        ("Council rejected bridge closure", ["says “rejected” where the topic's evidence has “approved”"]),
        ("Council Approves Bridge Closure in Paris", ["names Paris, which is not in the topic's evidence or the"]),
        ("Green comet delights astronomers", ["is not supported by the topic's evidence"]),
        ("# Bridge to close", ["has markup"]),
        ("Council approves closure of", ["is cut short"]),
        (" ", ["is empty"]),
    ],
)
def test_the_title_is_checked_against_the_evidence_and_the_headlines(title, faults):
    verdict = verify(topic((VOTE, VOTE), title=title), ARTICLES)
    assert len(verdict.faults) == len(faults)
    assert all(found.startswith(f"The title {fault}") for found, fault in zip(verdict.faults, faults, strict=True))
    assert verdict.doubts == ()


def test_the_same_fact_twice_and_a_quote_that_is_not_there_are_faults():
    said = (VOTE, VOTE), (TRAFFIC, TRAFFIC), ("The river bridge's closure was approved.", VOTE), (COST, COST)
    assert verify(topic(*said, title="Bridge to close"), ARTICLES).faults == (
        "Sentence 3 repeats sentence 1.",
        f"Sentence 4 has a quote that does not occur in {URL}.",
    )


PIECES = [
    *"0159.,:%$- \n\"'《》一两十百万亿点成月日时不未多\ud800İſK²٣",
    "分之",
    "May ",
    "one ",
    "half ",
    "million",
    " in ",
    " to ",
]
SCRAPS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=14).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(SCRAPS, SCRAPS, st.sampled_from(["en", "zh-TW", "de", "ja", "und", "x-y", ""]))
def test_any_text_gets_an_answer(one, other, language):
    text, quote = f"The toll is {one} dead.", f"The toll is {other} dead."
    written = topic((text, quote), title=one, language=language, urls=(URL, "other"))
    articles = {URL: article(quote), "other": article(text, url="other")}
    found = [*verify(written, articles).faults, *disagreements(written, articles)]
    found += translation_faults([quote, other], [text, one], language)
    assert all("\n" not in each for each in found)
