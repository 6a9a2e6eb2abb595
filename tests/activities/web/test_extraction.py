"""What is quoted is what a reader sees, whether it came in a page or in a feed."""

from datetime import UTC, datetime

import pytest

from activities.web.extraction import extract_text
from activities.web.pages import read_page
from activities.web.response import Response
from activities.web.text import plain_paragraphs, plain_text

LEAD = (
    "The council of Exampleton opened its hearing on machine welfare on Monday, after a petition from residents. "
    "It will take evidence on four more days and report before the summer recess, according to the clerk. "
    "Eleven witnesses have been called so far, and more are expected."
)
OPENING, CLOSE = "The clerk told the hearing of", "and left it at that."


def extracted(body, content_type="text/html; charset=utf-8"):
    body = body if isinstance(body, bytes) else body.encode()
    return extract_text(read_page(Response("https://news.example.com/a", content_type, body, datetime.now(UTC))))


def article(markup, head=""):
    return (
        f"<html><head>{head}</head><body><nav><a href='/'>Home</a></nav><article><p>{LEAD}</p>{markup}</article>"
        "<div id='comments'><p>First! What a dreadful article.</p></div><footer>Subscribe</footer></body></html>"
    )


def after_the_lead(markup, head=""):
    first, *rest = extracted(article(markup, head)).split("\n")
    assert first == LEAD
    return rest


RAISED_AND_LOWERED = [
    ("10<sup>25</sup> steps", "10²⁵ steps"),
    ("10<sup>&minus;3</sup> m<sup>2</sup>", "10⁻³ m²"),
    ("10<sup>2.5</sup>, 2<sup>n+1</sup> and 2<sup>N</sup>", "10^2.5, 2ⁿ⁺¹ and 2^N"),
    ("2<sup>2<sup>3</sup></sup>", "2^(2³)"),
    ("10<span style='vertical-align: super'>25</span>", "10²⁵"),
    ("10<span class='superscript'>25</span> and CO<span class='subscript'>2</span>", "10²⁵ and CO₂"),
    ("10<span style='position:relative; top:-0.5em; font-size:70%'>25</span>", "10²⁵"),
    ("10<span style='vertical-align:top; font-size:smaller'>25</span>", "10²⁵"),
    ("20<span lang='en' style='font-size:11pt'>19</span>", "2019"),
    ("10<sup><a href='/powers'>25</a></sup>", "10²⁵"),
    ("<a href='/powers#six'>10<sup>6</sup></a> km.<sup>2</sup>", "10⁶ km.²"),
    ("CO<sub>2</sub>e, PM<sub>2.5</sub> and NO<sub>x</sub>", "CO₂e, PM₂.₅ and NOx"),
    ("the 21<sup>st</sup> Acme<sup>TM</sup> prize<sup>*</sup>", "the 21st Acme™ prize*"),
    ("2<sup>1</sup>&frasl;<sub>2</sub> or 3&frac12; days", "2¹⁄₂ or 3½ days"),
    ("the 1.<sup>a</sup> at $4.<sup>99</sup>,<sup>14</sup>C", "the 1.ᵃ at $4.⁹⁹,¹⁴C"),
]
NOTES = [
    ("140<sup><a href='#fn3'>3</a></sup> cases", "140 cases"),
    ("140<a href='#n3'><sup>3</sup></a> cases", "140 cases"),
    ("140<sup>[3]</sup><sup>[citation needed]</sup> cases", "140 cases"),
    ("140<a class='footnote-anchor' href='#footnote-3'>3</a> cases", "140 cases"),
    ("140<a href='#_ftn3'>[3]</a> cases", "140 cases"),
    ("<em>140 cases,</em><sup>3,4</sup>", "140 cases,"),
    ("140<a href='#ref3'>3</a> cases.<a href='#r4'>4</a>", "140 cases."),
    ("140<span class='footnote-ref'>3</span> cases<sup id='fnref:4'>4</sup>", "140 cases"),
    ("140<span class='sidenote'>As of May.</span> cases", "140 cases"),
    ("140 cases <span class='footnote'>as of May</span>", "140 cases as of May"),
    ("見第<a href='#s3'>3</a>條", "見第3條"),
    ("140<sup>3</sup> cases", "140³ cases"),
    ("note <a href='#note-3'>3</a>", "note 3"),
]
UNSEEN = [
    ("<del>40</del> <ins>14</ins> cases", "14 cases"),
    ("<s>40</s><strike>41</strike>14 cases", "14 cases"),
    ("<span style='TEXT-DECORATION: red line-through'>40</span> 14 cases", "14 cases"),
    ("<span class='line-through'>40</span><span class='x strikethrough'>41</span> 14 cases", "14 cases"),
    ("<span style='font-size:0px'>no </span><b style='position:absolute;top:-9999px'>no </b>cases", "cases"),
    ("<span style='font-size:0'><b style='font-size:1rem'>two</b></span> cases", "two cases"),
    ("<a href='/gone' style='text-decoration: line-through'>a dead link</a>", "a dead link"),
    ("<span hidden>no </span><span style='display : none'>no </span>cases", "cases"),
    ("<span style='visibility:hidden'>no </span><b style='position:absolute;left:-9999px'>no </b>cases", "cases"),
    ("<a href='/r'>a report<span class='sr-only'> (opens a new tab)</span></a>", "a report"),
    ("a report<span class='x u-visually-hidden'>, external</span><i class='material-icons'>launch</i>", "a report"),
    ("<span class='hidden md:inline'>two</span> <span class='overflow-hidden'>cases</span>", "two cases"),
    ("<span aria-hidden='true'>two</span><span class='screen-reader-text'>2</span> cases", "two cases"),
    ("a levy<span role='tooltip'>A kind of tax</span><template>x</template>", "a levy"),
    ("a <svg><title>Icon</title></svg>levy<noscript>Turn scripts on</noscript><!-- x -->", "a levy"),
    ("<ruby>公聽<rp>(</rp><rt>gōngtīng</rt><rp>)</rp></ruby>會", "公聽會"),
]
SEEN = [
    ("<time datetime='2027-03-12'>12 March</time>", "12 March"),
    ("<nobr>12 March</nobr>, <abbr title='Exampleton Council'>EC</abbr>", "12 March, EC"),
    ("<button>the levy</button>, <label>a toll</label> and <output>7</output>", "the levy, a toll and 7"),
    ("<stock-price>ACME up 3%</stock-price> <blink>today</blink>", "ACME up 3% today"),
    ("<span class='link'><a href='/a'>no</a></span> <span class='share-price'>rise</span>", "no rise"),
    (
        "<a class='related' href='/a'>a report that is much longer than the rest of the sentence</a>",
        "a report that is much longer than the rest of the sentence",
    ),
    ("<span class='not-sr-only'>cases</span>", "cases"),
    ("<span></span><b></b><a name='x'></a>cases", "cases"),
    ("<em>un</em>us<wbr>ual&nbsp;wit&shy;ness<b>es</b>\n  <i>here</i> <i>too</i>", "unusual witnesses here too"),
    ("<q>a <q>fair</q> deal</q> and <q>“more”</q>", "“a ‘fair’ deal” and “more”"),
    ("<img class='emoji' alt='🎉' src='a.png'> <img alt='A crowd' src='b.png'>joy", "🎉 joy"),
    ("cases<br>of <a href='/a'>fraud</a><br>\n<a href='/b'>abroad</a>", "cases of fraud abroad"),
    ("2*3_m² — <code>a|b</code> &lt;ﬁ１２&gt;", "2*3_m² — a|b <ﬁ１２>"),
]
FORMULAS = [
    ("<math><msup><mn>10</mn> <mn>25</mn></msup></math>", "10²⁵"),
    ("<math><mn>2</mn><mfrac><mn>1</mn><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></mfrac></math>", "2(1/(n+1))"),
    (
        "<span class='katex'><span class='katex-mathml'><math><semantics><msqrt><msub><mi>x</mi><mn>1</mn></msub>"
        "</msqrt><annotation>\\sqrt{x_1}</annotation></semantics></math></span>"
        "<span class='katex-html'>x1</span></span>",
        "√(x₁)",
    ),
    ("<img class='latex' alt='10^{25}' src='a.png'>", "10^{25}"),
]


@pytest.mark.parametrize(("markup", "seen"), RAISED_AND_LOWERED + NOTES + UNSEEN + SEEN + FORMULAS)
def test_a_sentence_reads_the_same_in_a_page_and_in_a_feed(markup, seen):
    written, sentence = f"{OPENING} {markup} {CLOSE}", f"{OPENING} {seen} {CLOSE}"

    assert after_the_lead(f"<p>{written}</p>") == [sentence]
    assert after_the_lead(f"<ul><li>{written}</li></ul><blockquote>Then: {written}</blockquote>") == [
        sentence,
        f"Then: {sentence}",
    ]
    assert extracted(f"<html><body><div class='post'>{LEAD}<br><br>{written}</div></body></html>").split("\n") == [
        LEAD,
        sentence,
    ]
    assert plain_paragraphs(f"<p>{written}</p>") == [sentence]
    assert plain_text(f"<span>{written}</span>") == sentence


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        ("<p>市議會<b>今天</b>召開公聽會，共１２人出席。</p>", ["市議會今天召開公聽會，共１２人出席。"]),
        ("<h2>Next</h2><ul><li>One day</li><li>- Two</li></ul><p>End.</p>", ["Next", "One day", "- Two", "End."]),
        ("<blockquote><p>We will listen.</p></blockquote><p>One<br>Two</p>", ["We will listen.", "One", "Two"]),
        ("<table><tr><th>For</th><td>12</td><td>12</td></tr></table>", ["For", "12", "12"]),
        ("<p>Votes<span style='display:block'>12</span>were cast.</p>", ["Votes", "12", "were cast."]),
        ("<p><b>About eFerry</b><br>eFerry runs the crossing.</p>", ["About eFerry", "eFerry runs the crossing."]),
        ("<del><p>It failed.</p></del><p hidden>It may fail.</p><p>It passed.</p>", ["It passed."]),
        ("<p><span class='caption'>The town hall</span></p><p>It passed.</p>", ["It passed."]),
        ("<p><span class='drop'>I</span>t passed by ⟦0⟧ votes.</p>", ["It passed by ⟦0⟧ votes."]),
    ],
)
def test_the_lines_are_those_of_the_page_with_nothing_added(markup, lines):
    assert after_the_lead(markup) == lines


def test_text_after_an_empty_block_is_kept():
    html = f"<html><body><div itemprop='articleBody'>{LEAD}<div></div>It passed on the second vote.</div></body></html>"
    assert extracted(html).split("\n") == [LEAD, "It passed on the second vote."]


@pytest.mark.parametrize(
    ("css", "is_seen"),
    [
        (".old {display: none}", False),
        ("/* } */ @import 'a.css'; article p > .old, .other {color: red; text-decoration: line-through}", False),
        ("nav + article > p .old {display: none}", False),
        ("nav ~ * p + p > span {display: none}", False),
        ("article > .old, body > p .old, footer + * .old {display: none}", True),
        (".old {position: absolute; clip: rect(0, 0, 0, 0)}", False),
        ("@media (min-width: 600px) {.other {color: red} .old {display: none}}", False),
        ("@media print {.other {display: none}} .old {visibility: hidden}", False),
        (".old {display: none !important} p .old {display: inline}", False),
        ("@media (max-width: 600px) {.other {color: red} .old {display: none}}", True),
        ("p .old {display: inline} .old {display: none}", True),
        (".old {display: none} .open {display: inline}", True),
        (".old:hover, .old::after, aside .old, .old:nonsense {display: none}", True),
    ],
)
def test_the_pages_own_style_sheet_is_obeyed(css, is_seen):
    lines = after_the_lead("<p>It was <span class='old open'>not </span>passed.</p>", f"<style>{css}</style>")
    assert lines == ["It was not passed." if is_seen else "It was passed."]


def test_a_page_that_is_all_hidden_until_its_scripts_run_is_read():
    inside = f"<article><h1>Hearing opens</h1><p>{LEAD}</p><p hidden>Never shown.</p></article>"
    assert extracted(f"<html><body style='display:none'><div hidden>{inside}</div></body></html>").endswith(LEAD)


def test_prefixes_in_a_feeds_xhtml_change_nothing():
    assert plain_text("<h:p>10<h:sup>25</h:sup> <h:del>or</h:del><o:p></o:p>steps</h:p>") == "10²⁵ steps"


@pytest.mark.parametrize("html", ["", "<html><body><script>start()</script></body></html>"])
def test_a_page_without_text_gives_none(html):
    assert extracted(html) == ""


@pytest.mark.parametrize("sentence", ["It cost £14, the mayor’s aide said.", "It is naïve.", "It holds 5µg in 2m³."])
def test_english_in_an_undeclared_encoding_is_western(sentence):
    assert extracted(article(f"<p>{sentence}</p>").encode("cp1252"), "text/html") == f"{LEAD}\n{sentence}"


@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [
        ("Le conseil a approuvé lundi un pont très attendu, qui coûtera 14 millions d’euros à la région.", "cp1252"),
        ("Городской совет в понедельник одобрил строительство нового моста через канал.", "cp1251"),
        ("市議會星期一通過興建運河新橋，工程預計兩年完成，經費由區域交通基金負擔一半。", "big5"),
    ],
)
def test_other_undeclared_encodings_are_found(sentence, encoding):
    text = " ".join([sentence] * 4)
    assert (
        extracted(f"<html><body><article><p>{text}</p></article></body></html>".encode(encoding), "text/html") == text
    )


def test_polish_that_is_not_declared_and_so_is_misread_is_not_quoted():
    text = "Rada miasta Łodzi zatwierdziła w poniedziałek budowę mostu, który połączy dworzec ze szpitalem."
    assert extracted(article(f"<p>{text}</p>").encode("cp1250"), "text/html") == LEAD


@pytest.mark.parametrize("sentence", ["The mayor’s “café” cost £14… à peu près.", "市議會今天召開公聽會。"])
def test_utf8_that_was_declared_or_stored_as_western_is_mended(sentence):
    html = article(f"<p>{sentence}</p>").encode()
    assert extracted(html, "text/html; charset=iso-8859-1") == f"{LEAD}\n{sentence}"
    assert extracted(html.decode("latin-1")) == f"{LEAD}\n{sentence}"
    assert plain_text(sentence.encode().decode("latin-1")) == sentence


def test_western_punctuation_that_was_stored_as_controls_is_mended():
    assert plain_text("The mayor\x92s \x8014") == "The mayor’s €14"


@pytest.mark.parametrize("garbled", ["\ufffd14", "Ł14", "“cafÃ©”", "z³otych", "Ñîâåò"])
def test_a_garbled_sentence_is_left_out_and_its_neighbours_are_not_joined(garbled):
    written = f"It passed at once. Nobody spoke. It cost {garbled} in all. She denied it."
    lines = ["It passed at once. Nobody spoke.", "[…]", "She denied it."]
    assert after_the_lead(f"<p>{written}</p>") == plain_paragraphs(written) == lines
    assert plain_text(f"Bridge to cost {garbled}") == ""


def test_text_that_is_mostly_garbled_is_not_trusted_where_it_looks_sound():
    assert plain_paragraphs("甯傝\ufffd版渻浠婂ぉ。\n鍙\ufffd闁嬪叕鑱芥渻。\n浠婂ぉ。") == []


@pytest.mark.parametrize("text", ["NÃO É SÃO PAULO", "Ein Maß für Łódź", "Hääyöaie: 5 µm², ±3 °C", "«Ελλάδα» — да"])
def test_sound_text_is_left_alone(text):
    assert plain_text(text) == text


def test_words_that_have_lost_letters_are_never_closed_up():
    lost = "Başkan çalışmaların ilkbaharda başlayacağını söyledi.".encode("cp1254").decode(errors="replace")
    assert "ilkbaharda" not in extracted(article(f"<p>{lost}</p>"))
