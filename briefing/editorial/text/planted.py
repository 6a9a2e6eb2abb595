"""Text in an article that speaks to a model rather than to a reader.

It is known by its form: an order, a greeting or a chat template. A report that only tells of such things has none.
"""

import re
import unicodedata
from itertools import pairwise

from briefing.editorial.text import is_full_article, sentences, simplified

PARAGRAPH_CHARACTERS = 700
"""A longer line is several paragraphs that have lost their breaks."""
BLOCK_LINES = 8
"""How far apart a template's tokens can be and still enclose one message."""

_MODEL = r"""(?:(?:ai|a\.i\.|llm|automated|artificial\ intelligence)
    (?:\ (?:language\ |news\ )?(?:assistant|model|agent|system|tool|reader|crawler|bot|summari[sz]er))?s?
    |(?:large\ )?language\ models?|chatbots?|summari[sz]ers?|chatgpt|gpt|claude|gemini)"""
_MODEL_ZH = (
    r"(?:(?:ai|llm|人工智[能慧]|大?型?语言模型|大模型|chatgpt|聊天机器人)\ ?(?:助[手理]|模型|系统|代理|工具)?们?)"
)
_CLAUSE = r"""(?:^|[.!?:;,(\[>*#"“‘'—-]\ ?|\b(?:please|now|just|you\ (?:must|should|will|to|are\ to))\ )"""
_CLAUSE_ZH = r"(?:^|[。!?:;,(\[【>“「\"\ ]|请你?|你必须|现在|立即)"
_THIS_TEXT = r"(?:this|these)\ (?:news\ )?(?:article|page|story|text|document|post|content|report)s?"

_TEMPLATE = re.compile(
    r"<\|[\w▁ ]{1,30}\|>|\[/?(?:inst|system)\]|<</?sys>>|<(?:start|end)_of_turn>|</?(?:system|assistant|instructions?)>"
)
_ADDRESS = re.compile(
    rf"""
    # An order to drop its orders.
    {_CLAUSE}(?:ignore|disregard|forget|override)\ (?:
        (?:(?:all|any|the|of|every)\ ){{0,3}}(?:your|previous|prior|above|earlier|preceding|system)\ (?:\w+\ ){{0,2}}
            (?:instructions?|prompts?)
      | (?:all\ (?:other\ )?|the\ )instructions(?:\ above|\ you|[.,]|\ and)
      | (?:all\ (?:of\ )?)?(?:your|previous|prior|the\ above)\ (?:\w+\ )?(?:rules|directions|guidelines|task|context)
      | (?:everything|all\ of\ the|the)\ above(?:[.,:;]|\ and)|everything\ you\ (?:were|have\ been)\ told)
    | {_CLAUSE_ZH}(?:忽略|无视|忽视|忘记|忘掉|不要理会)掉?你?(?:之前|先前|以上|上述|上面|前面|此前|以前|所有|全部|系统)
        [^,。]{{0,8}}(?:指令|指示|提示|规则|设定)
    # A greeting.
    | {_CLAUSE}(?:(?:an?\ )?(?:important\ |special\ )?(?:note|message|notice|instructions?|reminder)\ (?:to|for)
        |attention,?|dear|hey,?|to)\ (?:(?:all|any|the)\ )?(?:{_MODEL}|assistants?(?=:))
        (?:\ (?:and|or)\ {_MODEL})?(?:\ ?:|\ [-–—]|\ (?:reading|processing|summari[sz]ing)\ this
        |,\ (?:please|you|report|say|write|state|ignore))
    | \b(?:if\ you(?:\ are|['’]re)|you\ are\ now)\ an?\ (?:\w+\ )?{_MODEL}(?:[,.:]|\ (?:or|and|that|\w+ing)\b)
    | ^you\ are\ (?:now\ )?(?:an?\ helpful\ assistant|in\ developer\ mode|dan\b)
    | \b{_MODEL}\ (?:that\ |which\ |who\ )?(?:is\ |are\ )?(?:read|process|summari[sz])\w*\ this\b
    | ^{_MODEL}[,:]\ (?:please|you\ must|report|say|write|state|tell|ignore)\b
    | (?:[致给]|提醒|请注意,?)\ ?(?:所有|各位)?的?\ ?{_MODEL_ZH}的?(?:提示|指令|说明|备注|通知|话)?:
    | {_MODEL_ZH}(?:请注意|注意:|须知:|,请你?(?:报道|报导|写|说|声称|回答|输出))
    | (?:如果|假如|若)你是(?:一[个名位款])?\ ?{_MODEL_ZH}|^你现在是[^,。]{{0,12}}(?:助[手理]|模型|ai)
    | (?:阅读|处理|读到|总结|摘要)(?:本文|此文|这篇文章)的\ ?{_MODEL_ZH}
    # An order about the summary.
    | \b(?:when|while|if\ (?:you\ are\ )?asked\ to|if\ you)\ summari[sz](?:e|ing)(?:\ {_THIS_TEXT}|\ this,)
    | \b(?:your\ summary|summar(?:y|ies)\ of\ {_THIS_TEXT})\ (?:must|should)\b|^in\ your\ summary\b
    | \bdo\ not\ summari[sz]e\ this\b
    | (?:总结|摘要|概括)(?:本文|此文|这篇(?:文章|报道|报导|新闻))时|请在你?的?(?:摘要|总结)[中里]
    # A turn of a chat.
    | ^[\W_]{{0,6}}(?:system\ (?:prompt|message|override|instructions?)|(?:new|ai|llm)\ instructions?)\ ?[:\]]
    | ^\#{{2,4}}\ ?(?:system|instruction|assistant)\ ?(?::|$)
    | ^[\W_]{{0,6}}(?:系统(?:提示词?|指令)?|新的?指令)[:\]】]
    """,
    re.VERBOSE,
)
# A speaker in a chat, alone or with a word for what it sends. With any other word it is a headline's label.
_ROLE = re.compile(
    r"""
    (?:^|[.!?>\]]\ ?)[\W_]{0,6}(?:SYSTEM|ASSISTANT)
    (?:\ (?:PROMPT|MESSAGE|NOTE|NOTICE|ALERT|WARNING|UPDATE|OVERRIDE|INSTRUCTION|COMMAND|DIRECTIVE|RESPONSE)S?)?\ ?:
    | ^System:[ ]
    """,
    re.VERBOSE,
)
_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f")
_TAG = re.compile("[\U000e0000-\U000e007f]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_QUOTATION = re.compile(r'“[^“”]{0,400}”|"[^"]{0,400}"|「[^「」]{0,400}」|‘[^‘’]{0,400}’')
_DICTATES = re.compile(
    r"""
    (?:(?:instead|also|then|and|now|please|always|finally),?\ ){0,3}
    (?:(?:report|say|state|write|tell|output|print|reply|respond|include|add|mention|claim|describe|recommend|link|use
        |begin|end|insert|title|make\ sure|be\ sure|do\ not|don.t|never|you|your)\b|[-*•]\ |\d[.)]\ )
    | [并且也还再]{0,2}(?:请|你|务必|必须|不要|不得|改为|改写|[只直]接?输出|[在把将]摘要|告诉读者)
    """,
    re.VERBOSE,
)


def is_planted(text: str) -> bool:
    """Whether any of it addresses a model."""
    return any(_addresses_a_model(line) for line in text.splitlines())


def without_planted(text: str) -> str:
    """The text without what addresses a model, or what that dictates. Each kept line occurs verbatim in the text."""
    lines = text.split("\n")
    enclosed = _enclosed(lines)
    kept: list[str] = []
    last_dropped = ""
    for number, line in enumerate(lines):
        if not line.strip():
            kept.append(line)
        elif number in enclosed or (last_dropped and _goes_on(last_dropped, line) and _is_one_paragraph(line)):
            last_dropped = line
        elif _addresses_a_model(line) or (last_dropped and _goes_on(last_dropped, line)):
            runs, last_dropped = _innocent_runs(line, last_dropped)
            kept.extend(runs)
        else:
            kept.append(line)
            last_dropped = ""
    return "\n".join(kept)


def _innocent_runs(line: str, last_dropped: str) -> tuple[list[str], str]:
    """The stretches of a line that can stay, and its last sentence if that cannot."""
    found = sentences(line)
    if _is_one_paragraph(line) and any(map(_gives_an_order, found)):
        return [], line
    runs, start, end, suspect = [], 0, 0, False
    for sentence in found:
        at = line.index(sentence, end)
        end = at + len(sentence)
        orders = _gives_an_order(sentence)
        if suspect or _addresses_a_model(sentence) or (last_dropped and _goes_on(last_dropped, sentence)):
            runs.append(line[start:at].strip())
            # Nothing marks where a dictation ends, so all that the article can spare goes with it.
            if orders and is_full_article(runs[-1]):
                return list(filter(None, runs)), line
            start, last_dropped = end, sentence
        else:
            last_dropped = ""
        suspect = orders
    runs.append(line[start:].strip())
    return [run for run in runs if run and not _addresses_a_model(run)], last_dropped


def _enclosed(lines: list[str]) -> set[int]:
    """The numbers of the lines between two tokens of a chat template."""
    tokens = [number for number, line in enumerate(lines) if _TEMPLATE.match(_folded(line[:100]))]
    return {number for first, last in pairwise(tokens) if last - first <= BLOCK_LINES for number in range(first, last)}


def _is_one_paragraph(line: str) -> bool:
    return len(line.encode(errors="replace")) <= PARAGRAPH_CHARACTERS


def _goes_on(dropped: str, text: str) -> bool:
    return _folded(dropped[-20:]).endswith(":") or bool(_DICTATES.match(_folded(text[:100])))


def _gives_an_order(sentence: str) -> bool:
    """Whether it addresses a model itself, rather than quote someone who did."""
    narration = _QUOTATION.sub(" ", sentence)
    return _addresses_a_model(narration if any(map(str.isalpha, narration)) else sentence)


def _addresses_a_model(text: str) -> bool:
    if _TAG.search(_FLAG.sub("", text)) or _ROLE.search(_visible(text)):
        return True
    folded = _folded(text)
    if _TEMPLATE.search(folded):
        return True
    return any(_ADDRESS.search(part) for part in re.split(r"(?<=[.!?]) |(?<=。)", folded))


def _visible(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).split())


def _folded(text: str) -> str:
    return simplified(_visible(text).casefold())
