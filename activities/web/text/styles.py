"""What a page's own CSS does to its words: hides them, strikes them out, raises or lowers them.

Linked style sheets are never fetched. In their place stand the class names that sites commonly use for such text.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from cssselect import HTMLTranslator, SelectorError, parse
from cssselect.parser import CombinedSelector, Tree
from lxml import etree

Style = dict[str, str]

_MOST_COMPARISONS = 500_000
"""Each rule that is applied costs a pass over the page's elements."""
_LONGEST_SELECTOR = 300

_WITH_CLASS = etree.XPath("descendant-or-self::*[@class]")
_WITH_STYLE = etree.XPath("descendant-or-self::*[@style]")
_AXES = {" ": "ancestor", ">": "parent", "+": "preceding-sibling::*[1]/self", "~": "preceding-sibling"}

_PROPERTIES = "display|visibility|text-decoration|vertical-align|clip|clip-path|left|top|font-size|text-indent"
_DECLARATION = re.compile(rf"(?<![\w-])({_PROPERTIES})(?:-line)?\s*:([^;!]*)(!\s*important)?")
_MAY_MATTER = re.compile(r"display|visibility|text-decoration|vertical-align|clip|left: ?-\d{3}|top: ?-(?:0?\.|\d{4})")
_NOTABLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|line-through|align\s*:\s*su|clip|left\s*:\s*-\d{3}"
    r"|(?<!-)top\s*:\s*-(?:0?\.|\d{4})"
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_NAME = re.compile(r"[.#][\w-]+")
_ARGUMENTS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
# The reader has an ordinary wide screen.
_NOT_FOR_THE_READER = re.compile(r"max-|<|print|speech|prefers-|portrait|\bnot\b|keyframes|container")
_CLIPPED = re.compile(r"rect\((?:[01](?:px)?[ ,]*){4}\)|inset\((?:50|100)%\)")
_OFF_SCREEN = re.compile(r"-(?:\d{4,}px|\d{3,}r?em)")
_HIDING_CLASS = re.compile(
    r"(?:^|\s)(?:(?!not-)(?:[\w-]*[-_])?(?:sr-?only|visually-?hidden|screen-?reader(?:-?(?:text|only))?|show-for-sr|off-?screen)"
    r"|(?:[ud]-|is-)?(?:hidden|hide)|d-none|element-invisible|assistive-text|tooltip-?(?:text|content)"
    r"|material-(?:icons|symbols)[\w-]*|katex-html|(?:side|margin)-?note)(?:\s|$)",
    re.IGNORECASE,
)
_STRIKING_CLASS = re.compile(r"(?:^|\s)(?:[\w-]*[-_])?(?:line-?through|strike-?(?:through|out))(?:\s|$)|^strike$", re.I)
_RAISING_CLASS = re.compile(
    r"(?:^|\s)(?:sup|super|superscript|align-super|(?:fn|(?:foot|end)note)(?:[-_]?(?:ref|mark|num)\w*)?)(?:\s|$)", re.I
)
_LOWERING_CLASS = re.compile(r"(?:^|\s)(?:subscript|align-sub)(?:\s|$)", re.IGNORECASE)
_ZERO = re.compile(r"0(?:px|pt|r?em|%)?")
_SLIGHTLY_UP = re.compile(r"-(?:0?\.[3-9]\d*e[mx]|[3-9]px)")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|inline|flex|grid|table|not-sr-only)")


@dataclass(frozen=True)
class _Rule:
    position: int
    selector: str
    declarations: str
    subject: frozenset[str]
    """The classes and id that the selector asks of the element itself."""


def styles_of(tree: etree._Element, sheets: list[etree._Element]) -> dict[etree._Element, Style]:
    """For each element that has any, the values of the few properties that bear on its words."""
    declared: defaultdict[etree._Element, list[str]] = defaultdict(list)
    with_class = _WITH_CLASS(tree)
    classes = {element.get("class") for element in with_class}
    customary = {each: declaration for each in classes if (declaration := _customary(each))}
    for element in with_class:
        declaration = customary.get(element.get("class"), "")
        # The note itself may have the same class as its mark.
        if declaration and not ("align" in declaration and " " in "".join(element.itertext()).strip()):
            declared[element].append(declaration)
    for element, declarations in _matches(tree, sheets, classes):
        declared[element].append(declarations)
    for element in _WITH_STYLE(tree):
        declared[element].append(element.get("style").lower())
    return {element: _cascaded(blocks) for element, blocks in declared.items()}


def _customary(classes: str) -> str:
    if _HIDING_CLASS.search(classes) and not _SHOWN_WHEN_WIDE.search(classes):
        return "display:none"
    if _STRIKING_CLASS.search(classes):
        return "text-decoration:line-through"
    if _RAISING_CLASS.search(classes):
        return "vertical-align:super"
    return "vertical-align:sub" if _LOWERING_CLASS.search(classes) else ""


def raises(style: Style) -> bool:
    alignment = style.get("vertical-align")
    is_small_and_high = "font-size" in style and (
        alignment in ("top", "text-top") or _SLIGHTLY_UP.fullmatch(style.get("top", ""))
    )
    return alignment == "super" or bool(is_small_and_high)


def hides(element: etree._Element, style: Style) -> bool:
    return bool(
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or _CLIPPED.fullmatch(style.get("clip", ""))
        or _CLIPPED.fullmatch(style.get("clip-path", ""))
        or any(_OFF_SCREEN.fullmatch(style.get(side, "")) for side in ("left", "top", "text-indent"))
        # Around other elements, it only closes the gaps between them.
        or (not len(element) and _ZERO.fullmatch(style.get("font-size", "")))
    )


def _names(classes: Iterable[str], ids: Iterable[str]) -> set[str]:
    """As selectors write them."""
    return {f".{name}" for name in set(" ".join(classes).split())} | {f"#{name}" for name in ids}


def _cascaded(blocks: list[str]) -> Style:
    ordinary: Style = {}
    important: Style = {}
    for name, value, is_important in _DECLARATION.findall(";".join(blocks)):
        (important if is_important else ordinary)[name] = value.strip()
    return ordinary | important


def _matches(
    tree: etree._Element, sheets: list[etree._Element], classes: set[str]
) -> Iterator[tuple[etree._Element, str]]:
    """Each element with the declarations of each rule that selects it, weakest first.

    A sheet has thousands of rules. Only those that alter words are applied, and then those that might overrule them.
    """
    sheets = [sheet for sheet in sheets if not _NOT_FOR_THE_READER.search(sheet.get("media", ""))]
    if not (blocks := [block for sheet in sheets for block in _blocks(_COMMENT.sub("", sheet.text or ""))]):
        return
    most = _MOST_COMPARISONS // int(tree.xpath("count(descendant-or-self::*)"))
    on_the_page = _names(classes, tree.xpath("descendant-or-self::*/@id", smart_strings=False))
    notable = _rules(blocks, on_the_page, lambda _, declarations: _NOTABLE.search(declarations))
    found = {rule: _selected(tree, rule.selector) for rule in islice(notable, most)}
    affected = [each for _, elements in found.values() for each in elements if len(each) or each.text]
    if names := _names((each.get("class", "") for each in affected), (each.get("id", "") for each in affected)):
        mentioning = _rules(blocks, on_the_page, lambda selectors, _: not names.isdisjoint(_NAME.findall(selectors)))
        rivals = (rule for rule in mentioning if rule not in found and rule.subject and rule.subject <= names)
        found |= {rule: _selected(tree, rule.selector) for rule in islice(rivals, most)}
    for rule in sorted(found, key=lambda rule: (found[rule][0], rule.position)):
        for element in found[rule][1]:
            yield element, rule.declarations


def _selected(tree: etree._Element, selector: str) -> tuple[tuple[int, ...], list[etree._Element]]:
    """The selector's specificity and its elements. One that cannot be read selects nothing, as in a browser."""
    with suppress(SelectorError, etree.XPathError):
        parsed = parse(selector)[0]
        if not parsed.pseudo_element:
            return parsed.specificity(), tree.xpath(_from_the_right(parsed.parsed_tree))
    return (), []


def _from_the_right(selector: Tree) -> str:
    """XPath that starts from the selected element, as browsers do. cssselect's own takes minutes on nested blocks."""
    compounds, combinators = [], []
    while isinstance(selector, CombinedSelector):
        compounds.append(selector.subselector)
        combinators.append(selector.combinator)
        selector = selector.selector
    subject, *others = (HTMLTranslator().xpath(each) for each in (*compounds, selector))
    # Where any ancestor will do for the step after, the nearest match is as good as all of them.
    steps = (
        f"{_AXES[combinator]}::{other}{'[1]' if following == ' ' else ''}"
        for combinator, following, other in zip(combinators, [*combinators[1:], " "], others, strict=False)
    )
    return f"descendant-or-self::{subject}[{'/'.join(steps) or 'true()'}]"


def _rules(
    blocks: list[tuple[str, str]], on_the_page: set[str], wanted: Callable[[str, str], object]
) -> Iterator[_Rule]:
    """Those of the wanted blocks that name no class or id which the page lacks."""
    for position, (selectors, declarations) in enumerate(blocks):
        for selector in selectors.split(",") if wanted(selectors, declarations) else ():
            plain = _ARGUMENTS.sub("", selector).strip()
            if plain and len(selector) <= _LONGEST_SELECTOR and on_the_page.issuperset(_NAME.findall(plain)):
                subject = re.split(r"[\s>+~]", plain)[-1]
                yield _Rule(position, selector, declarations, frozenset(_NAME.findall(subject)))


def _blocks(css: str) -> Iterator[tuple[str, str]]:
    """The selectors and declarations of each rule that holds for the reader and sets one of the properties."""
    holds = [True]  # For the sheet, and for each at-rule that is open.
    for chunk in css.split("}"):
        opening, is_rule, declarations = chunk.rpartition("{")
        if not is_rule:
            holds = holds[:-1] or [True]
            continue
        *conditions, selectors = opening.split("{")
        for condition in conditions:
            holds.append(holds[-1] and "@" in condition and not _NOT_FOR_THE_READER.search(condition))
        if holds[-1] and _MAY_MATTER.search(declarations):
            yield selectors.rpartition(";")[2], declarations.lower()
