"""Notices as one message, in each language that they are sent in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from activities.targets.chat.markup import Markup
from activities.targets.outline import OutlineLine
from activities.targets.site.text import one_line
from activities.targets.site.words import words_for
from briefing.notices import Notice

_LONGEST_LINE = 300
# How many notices of a message, and details of each, are spelt out: the first that fits is sent.
_SIZES = ((5, 8), (5, 2), (3, 0), (1, 0))


@dataclass(frozen=True)
class Phrases:
    kinds: dict[str, tuple[str, str]]
    """A heading, and a sentence that may have a {time}."""
    open: str
    more: str


ENGLISH = Phrases(
    kinds={
        "review_waiting": ("A review is waiting", "Unanswered, it expires on {time} and is not published."),
        "review_reminder": ("Reminder: a review is still waiting", "It expires on {time}."),
        "review_escalated": ("Escalation: nobody has answered a review", "It expires on {time}."),
        "review_expired": ("A review has expired", "Nobody answered, so the draft was not published."),
        "edition_failed": ("An edition has failed", "Mend the cause, and run it again."),
        "edition_missed": (
            "A scheduled edition was missed",
            "No run was started. A past date is made only on request.",
        ),
        "nothing_new": ("No edition: nothing new", "No topic was found, so nothing was published."),
        "effect_unknown": ("A delivery may or may not have arrived", "Look at the target, and say which it is."),
        "delivery_failed": ("A delivery has failed", "It did not arrive. Mend the cause, and retry it."),
        "delivery_late": ("A delivery is late", "It was authorised on {time}, and is not yet confirmed."),
        "source_dead": ("A source has stayed dead", "No read has succeeded since {time}."),
        "test": ("A test notice", "Notices reach this address."),
    },
    open="Open in the console",
    more="… and {count} more",
)

TRADITIONAL_CHINESE = Phrases(
    kinds={
        "review_waiting": ("有一期等待審核", "若無人回覆，將於 {time} 逾期，不會發布。"),
        "review_reminder": ("提醒：仍有一期等待審核", "將於 {time} 逾期。"),
        "review_escalated": ("升級通報：審核遲遲無人回覆", "將於 {time} 逾期。"),
        "review_expired": ("審核已逾期", "因無人回覆，這份草稿並未發布。"),
        "edition_failed": ("本期製作失敗", "請排除原因後重新執行。"),
        "edition_missed": ("排定的期數未執行", "當天沒有啟動任何執行。已過的日期須手動補做。"),
        "nothing_new": ("本期沒有新內容", "找不到可寫的主題，因此沒有發布。"),
        "effect_unknown": ("無法確認是否送達", "請查看發布目標，再回報是否已送達。"),
        "delivery_failed": ("遞送失敗", "確定未送達。請排除原因後重試。"),
        "delivery_late": ("遞送延遲", "已於 {time} 核准，至今尚未確認送達。"),
        "source_dead": ("來源持續無法讀取", "自 {time} 起未曾讀取成功。"),
        "test": ("測試通知", "通知可以送達這個位址。"),
    },
    open="在主控台開啟",
    more="……另有 {count} 項",
)


@dataclass(frozen=True)
class Voice:
    """How one domain's notices are put."""

    domain: str
    name: str | None
    language: str
    zone: ZoneInfo
    link: Callable[[str], str]

    @property
    def _phrases(self) -> Phrases:
        return TRADITIONAL_CHINESE if words_for(self.language).language == "zh-Hant" else ENGLISH

    def title(self, kind: str) -> str:
        """Has only our own words, as services differ in how they read a title and Apprise does not say."""
        return f"{self.domain}: {self._phrases.kinds[kind][0]}"

    def body(self, notices: Sequence[Notice], markup: Markup, fits: Callable[[str], bool]) -> str:
        """For notices of one kind. Where there is very little room, it is the link alone."""
        for most, details in _SIZES:
            paragraphs = [list(self._lines(each, details)) for each in notices[:most]]
            paragraphs += [list(self._more(len(notices) - most))] * (len(notices) > most)
            texts = (markup.line_break.join(map(markup.line, lines)) for lines in paragraphs)
            if fits(body := (markup.line_break * 2).join(texts)):
                return body
        return markup.line(OutlineLine("→", self.link(notices[0].path)))

    def _lines(self, notice: Notice, details: int) -> Iterator[OutlineLine]:
        time = f"{notice.time.astimezone(self.zone):%Y-%m-%d %H:%M} ({self.zone})" if notice.time else ""
        yield OutlineLine(_short(" · ".join(filter(None, (self.name, notice.subject)))), heading=True)
        yield from (OutlineLine(_short(detail)) for detail in notice.details[:details])
        yield from self._more(len(notice.details) - details if details else 0)
        yield OutlineLine(self._phrases.kinds[notice.kind][1].format(time=time))
        yield OutlineLine(self._phrases.open, self.link(notice.path))

    def _more(self, count: int) -> Iterator[OutlineLine]:
        if count > 0:
            yield OutlineLine(self._phrases.more.format(count=count))


def _short(text: str) -> str:
    line = one_line(text)
    return line if len(line) <= _LONGEST_LINE else f"{line[: _LONGEST_LINE - 1]}…"
