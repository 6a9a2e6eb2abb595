"""Whether a sentence names only the people, bodies and places of its evidence."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

import regex
from babel import Locale

from briefing.editorial.checks.dates import dates_in
from briefing.editorial.checks.evidence import Evidence
from briefing.editorial.checks.figures import CODE, figures_in
from briefing.editorial.checks.folded import blanked, excerpt, folded
from briefing.editorial.text import HAN, is_unspaced, terms
from briefing.editorial.text.words import STOP_WORDS, word_set
from briefing.phrases import Phrase

_WORD = re.compile(r"(?:[A-Z]\.){2,4}|[A-Za-zÀ-ÖØ-öø-ɏ]+")
_SPEAKS = re.compile(r"(?: [A-Z][a-z]+)?(?: (?:said|told|wrote|added)\b|, (?:who|\d\d,))| [Ss]ays\b|'s\b")
_ACTS = re.compile(r" (?:has|had|is|was|will|[a-z]{3,12}ed (?:the|an?|its|his|her|that|to))\b")
_UNCOUNTED = word_set(
    """
    access aid anger approval business cash coverage damage debt demand drought evidence fire food fuel growth heat help
    ice information life money oil output pay power pressure production profit rain relief research revenue safety
    service smoke snow spending supply support trade traffic transport travel trouble turnout turnover unrest violence
    water weather wind work
    """
)
_COMMON_ENDING = re.compile(r"(?:[^e]ies|[eo]rs|[ai]ls|[ae]nts|ists|ians|ed|ing|ly|tions?|ment|ness|ity|ts|ees|ses)$")
_NO_NAMES = word_set(
    """
    mr mrs ms dr prof sir tv ceo president minister prime mayor governor gov senator sen rep representative secretary
    judge justice chief chairman chair director general officer professor attorney police council government court
    state city county department ministry office parliament company staff nobody everyone people black white
    """
)
_SAME_NAME = [
    names.split("/")
    for names in (
        "us/usa/united states/america/american/americans",
        "uk/united kingdom/britain/british/briton/britons",
        "eu/european union/europe/european",
        "gop/republican/republicans",
        "dem/dems/democrat/democrats/democratic",
        "covid/coronavirus",
        "france/french",
        "spain/spanish/spaniard",
        "netherlands/dutch/holland",
        "switzerland/swiss",
        "denmark/danish/danes",
        "sweden/swedish",
        "norway/norwegian",
        "finland/finnish",
        "poland/polish",
        "ireland/irish",
        "scotland/scottish/scots",
        "england/english",
        "wales/welsh",
        "greece/greek",
        "turkey/turkish/turkiye",
        "thailand/thai",
        "philippines/filipino/philippine",
        "portugal/portuguese",
        "afghanistan/afghan",
    )
]
MOST_INITIALS = 8
_SMALL = "of|for|and|the"
_OF_A_PLACE = re.compile(r"(?:ional|[ie]?ans?|ese|is?|ns?|ia|[aeoys])$")

SURNAMES = (
    "王李张刘陈杨黄赵吴徐孙朱胡郭何林罗郑梁谢宋唐韩冯邓曹彭萧肖田董袁潘蒋蔡杜叶魏苏吕丁沈姚卢姜崔钟谭陆汪范廖贾韦邹孟熊秦邱尹薛闫"
    "雷侯陶贺顾郝龚邵钱戴莫孔汤赖柯洪游詹"
)
GIVEN_NAMES = (
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞刚英华玉萍红玲芬燕彬鹏辉斌宇浩凯健俊帆旭宁龙欣志远建文国庆春晓海永德荣良峰波"
    "雅婷怡君淑惠美佳慧宏豪哲翔铭宗彦冠廷柏承信忠仁义祥瑞福振兴昌光东平清云雪梅兰琳颖莉婉嘉泽轩涵鸿毅坤鑫晶丹倩"
)
OFFICES = (
    "总统|总理|首相|主席|[部市县局院校州省处署会事]长|发言人|议员|教授|书记|主任|经理|专家|律师|医师|负责人|立委|执行长"
)
SAYS = "表示|指出|说|称|认为|强调|透露|宣布|介绍|警告|呼吁|回应|告诉"
FOREIGN_SOUNDS = (
    "阿埃艾爱安奥巴拜班邦鲍贝本比彼宾波伯勃博布查达戴丹道德登迪蒂杜顿多厄恩尔菲费芬冯弗夫福佛盖冈戈格贡古哈汉豪赫亨胡霍基吉加贾"
    "杰金京卡凯坎康柯科克肯库夸奎拉莱赖兰朗劳勒雷蕾里利莉丽林琳卢鲁伦罗洛马玛迈麦曼梅蒙米密摩莫默姆穆纳娜奈内尼妮纽努诺欧帕潘佩"
    "彭蓬皮珀普齐奇乔切琼萨塞赛桑瑟森沙莎什施舒斯松苏索塔泰坦汤特提图托瓦威韦维温沃乌伍西希锡谢辛休逊雅亚延耶伊因尤约泽扎詹兹佐"
)
_CHINESE_PLACES = word_set(
    """
    北京 天津 上海 重庆 河北 山西 辽宁 吉林 黑龙江 江苏 浙江 安徽 福建 江西 山东 河南 湖北 湖南 广东 海南 四川 贵州 云南
    陕西 甘肃 青海 广西 西藏 宁夏 新疆 内蒙古 香港 澳门 广州 深圳 武汉 南京 杭州 西安
    台北 新北 桃园 台中 台南 高雄 花莲 新竹 华盛顿 欧盟 联合国
    """
)
_IN_NO_PLACE = "的了在是该全各本多个这那一些其和与及城都超上股楼家所座两于从向对为央业有地会当大小名县省"
_HAN_NAMES = regex.compile(
    rf"(?<={OFFICES})[{SURNAMES}][{HAN}]"
    rf"|(?<![{HAN}])[{SURNAMES}][{HAN}]{{1,2}}?(?={SAYS})"
    rf"|[{FOREIGN_SOUNDS}]{{3,12}}"
    rf"|[{SURNAMES}][{GIVEN_NAMES}]{{2}}"
    rf"|[^\P{{Han}}{_IN_NO_PLACE}]{{2}}"
    "(?=[市县省镇](?![场民值面长政府议区内中略份压静定])|大学|集团|银行|日报|时报|通讯社)"
)


def name_faults(text: str, evidence: Evidence, source: str) -> Iterator[str]:
    codes = {code.groups() for code in CODE.finditer(f"{folded(evidence.article).upper()} COVID-19")}
    new = [code[0] for code in CODE.finditer(folded(text)) if (code[1].upper(), code[2]) not in codes]
    new += [name for name in _names_in(text, evidence.article) if not _is_named_in(name, evidence.article)]
    for name in new:
        yield Phrase("names {name}, which is not in {source} or the article around it", excerpt(name), source)


def name_doubts(text: str, evidence: Evidence) -> Iterator[str]:
    """A name from elsewhere in the article in place of one that the quote has, and words given to another speaker."""
    if any(not _is_partly_in(name, text) for name in _names_in(evidence.quote, evidence.article)):
        for name in _names_in(text, evidence.article):
            if not _is_partly_in(name, evidence.context):
                yield Phrase("names {name}, which is far from its quote", excerpt(name))
    ours = [name for name in _speakers(text, evidence.article) if not _is_partly_in(name, evidence.passage)]
    theirs = [name for name in _speakers(evidence.passage, evidence.article) if not _is_partly_in(name, text)]
    if ours and theirs:
        yield Phrase("gives to {one} what its quote gives to {other}", excerpt(ours[0]), excerpt(theirs[0]))


def _speakers(text: str, article: str) -> Iterator[str]:
    for name in _names_in(text, article):
        who = re.escape(folded(name))
        speaks = rf"{who}(?:(?:, [^,]{{1,60}},)? (?:said|says|told)\b|{SAYS})|(?:[,\"] said|ccording to) {who}"
        if re.search(speaks, folded(text)):
            yield name


def _names_in(text: str, article: str) -> list[str]:
    """The article tells which capitals are those of a name."""
    taken = [(each.start, each.end) for each in figures_in(text) if each.firm and not each.spelt]
    plain = blanked(folded(text), [*taken, *((when.start, when.end) for when in dates_in(text))])
    plain = blanked(plain, (code.span() for code in CODE.finditer(plain)))
    in_characters = [match.span() for match in (*_HAN_NAMES.finditer(plain), *_han_places().finditer(plain))]
    spans = sorted({*_capitalised(plain, article), *in_characters}, key=lambda span: (span[0], -span[1]))
    kept: list[tuple[int, int]] = []
    for start, end in spans:
        if kept and plain[kept[-1][1] : start] == " ":
            kept[-1] = (kept[-1][0], end)
        elif not kept or start >= kept[-1][1]:
            kept.append((start, end))
    return list(dict.fromkeys(text[start:end] for start, end in kept))


def _capitalised(plain: str, article: str) -> Iterator[tuple[int, int]]:
    words = list(_WORD.finditer(plain))
    long_words = [word[0] for word in words if len(word[0]) > 3 and word[0].lower() not in STOP_WORDS]
    in_chinese = is_unspaced(plain)
    is_title_case = not in_chinese and sum(word[0].islower() for word in long_words) <= len(long_words) // 5
    for word in words:
        written, lower = word[0], _key(word[0])
        is_acronym = written.isupper() and len(lower) > 1 and not plain.isupper()
        if written.islower() or len(lower) < 2 or lower in _NO_NAMES or (lower in STOP_WORDS and not is_acronym):
            continue
        opens = not in_chinese and re.search(r'(?:^|[.!?:] |")\W{0,3}$', plain[: word.start()][-8:])
        if is_acronym or not (opens or is_title_case) or lower in _places() or lower in _proper_words(article):
            yield word.span()
        elif not _COMMON_ENDING.search(lower):
            # A singular noun with no article before its verb is a name, unless it is one that cannot be counted.
            acts = not is_title_case and _ACTS.match(plain, word.end()) and lower not in _UNCOUNTED
            if (acts and not lower.endswith("s")) or _SPEAKS.match(plain, word.end()):
                yield word.span()


def _is_named_in(name: str, text: str) -> bool:
    if not _WORD.search(name):
        return _has_characters(folded(name), folded(text))
    words = _WORD.findall(folded(name))
    initials = "".join(word[0].lower() for word in words)
    is_abridged = len(words) > 1 and any(each.isupper() and _key(each) == initials for each in _WORD.findall(text))
    return is_abridged or all(_has_word(word, text) for word in words)


def _is_partly_in(name: str, text: str) -> bool:
    return _is_named_in(name, text) or any(_is_named_in(word, text) for word in name.split())


def _has_characters(name: str, text: str) -> bool:
    if name in text:
        return True
    if name == "中国" and any(word in text for word in ("我国", "国内", "全国", "大陆")):
        return True
    # Reports cut a country to its first character, as in 美方 and 中美.
    if _han_places().fullmatch(name):
        return bool(re.search(f"{name[0]}[方媒军中美俄日韩英法德欧]|[中美俄日韩英法德欧对驻访赴]{name[0]}", text))
    # A run of sounds may have taken in a neighbour that is no part of the name, as 拜登登上 does.
    is_sounds = len(name) > 2 and all(each in FOREIGN_SOUNDS for each in name)
    return is_sounds and (name[1:] in text or name[:-1] in text)


def _has_word(word: str, text: str) -> bool:
    key, known = _key(word), _vocabulary(text)
    if key in known or (len(root := _OF_A_PLACE.sub("", key)) >= 4 and root in known):
        return True
    # Initials may take in the small words of a name, as DOJ does, or leave them out, as FBI does.
    in_full = f"(?: (?:{_SMALL})){{0,2}} ".join(f"(?:{each.upper()}[a-z]+|(?={each})(?:{_SMALL}))" for each in key)
    return word.isupper() and 1 < len(key) <= MOST_INITIALS and bool(re.search(rf"(?=[A-Z]){in_full}\b", text))


def _key(word: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", word.lower()) if each.isalpha())


@lru_cache(maxsize=64)
def _vocabulary(text: str) -> frozenset[str]:
    """Its words, their roots, and the other names of its countries and parties."""
    plain = re.sub(r"\bD(?=-[A-Z]|\))", "Democrat", re.sub(r"\bR(?=-[A-Z]|\))", "Republican", folded(text)))
    words = [_key(word) for word in _WORD.findall(plain) if word != "us"]
    known = {*words, *(_OF_A_PLACE.sub("", word) for word in words), *map(_key, re.findall("[A-Z][a-z]+", plain))}
    line = f" {' '.join(words)} "
    for names in _SAME_NAME:
        if any(f" {name} " in line for name in names):
            known.update(" ".join(names).split())
    return frozenset(known)


@lru_cache(maxsize=64)
def _proper_words(article: str) -> frozenset[str]:
    """Those that it capitalises in the middle of a sentence, and never writes small."""
    small = {term for word in _WORD.findall(article) if word.islower() for term in terms(word)}
    inside = re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", re.sub(r"(?m)^.*[^.\"”\n]$", "", article))
    return frozenset(_key(word) for word in inside if not small.intersection(terms(word)))


def _place_names(language: str) -> set[str]:
    locale = Locale.parse(language)
    countries = {name for code, name in locale.territories.items() if code.isalpha()}
    return countries | {zone["city"] for zone in locale.time_zones.values() if "city" in zone}


@cache
def _places() -> frozenset[str]:
    zones = (str(zone).rpartition("/")[2] for zone in Locale("zh").time_zones)
    ordinary = {"center", "easter", "christmas", "wake", "midway", "resolute", "reunion", "troll", "oral", "unknown"}
    return frozenset(_key(name) for name in (*_place_names("en"), *zones) if name.isalpha()) - ordinary


@cache
def _han_places() -> re.Pattern[str]:
    names = {folded(name) for name in (*_place_names("zh"), *_place_names("zh_Hant"), *_CHINESE_PLACES)}
    return re.compile("|".join(map(re.escape, sorted(names - {"中心", "未知"}, key=lambda name: (-len(name), name)))))
