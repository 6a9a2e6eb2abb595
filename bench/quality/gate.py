"""How well the subject gate tells a subject's news from the rest.

    python -m bench.quality.gate FILE [--embeddings MODEL] [--every N]

FILE is AG News as CSV (label, title, text) or TNEWS as JSONL (`label_desc`, `sentence`). Every other row was used to
fit the gate, and the rest are held out. The `about` lines and keywords are model-written, before any was scored.
"""

import argparse
import csv
import json
import random
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

from activities.models.local import Embedder
from bench.quality.events import Row, as_articles
from briefing.editorial.events.groups import group
from briefing.editorial.events.ranks import choose, rank
from briefing.editorial.subject.gate import gate
from briefing.editorial.text.meaning import Embed, Vectors
from briefing.news import Event

DAYS = 5
DAY_SIZE = 200


class Subject(NamedTuple):
    labels: str
    keywords: str
    lines: tuple[str, ...]


def subject(labels: str, keywords: str, *lines: str) -> Subject:
    return Subject(labels, keywords, lines)


ENGLISH = (
    subject(
        "1", "war government president election minister",
        "World affairs", "International politics, wars and diplomacy",
        "What is happening around the world: conflicts, elections, governments and disasters",
    ),
    subject(
        "2", "game team season coach league",
        "Sport", "Professional sports: results, players, teams and tournaments",
        "We cover football, baseball, basketball, tennis and the Olympics.",
    ),
    subject(
        "3", "company market stock profit economy",
        "Business news", "The economy, company earnings, mergers and the price of oil",
        "A morning briefing for investors on markets and corporate finance",
    ),
    subject(
        "4", "software internet computer technology science",
        "Science and technology", "Computers, software, the internet and space exploration",
        "tech industry news (gadgets, telecoms, security) and new scientific research",
    ),
)  # fmt: skip
CHINESE = (
    subject("sports", "比赛 球队 冠军 球员 联赛", "体育", "體育賽事：足球、籃球與各項國際比賽"),
    subject("finance stock", "经济 股票 银行 投资 市场", "财经新闻", "股市、金融與總體經濟的最新動態"),
    subject("tech", "科技 手机 互联网 芯片 智能", "科技", "关注互联网公司、智能手机和人工智能"),
    subject("military", "军事 导弹 战机 军队 航母", "军事与国防", "各國軍隊、武器裝備和戰爭"),
    subject("edu", "教育 学校 学生 高考 大学", "教育", "中小学和大学教育，包括升学考试"),
    subject("car", "汽车 车型 驾驶 发动机 新车", "汽车行业", "新車上市、電動車與用車知識"),
    subject("house", "房价 楼市 买房 房地产 住房", "房地产", "房价走势、楼市调控和租房市场"),
    subject("game", "游戏 玩家 电竞 手游 英雄", "电子游戏和电竞", "手遊、網路遊戲及電競比賽"),
    subject("entertainment", "明星 电影 演员 电视剧 综艺", "娱乐圈", "影視、音樂和明星動態"),
    subject("travel", "旅游 景点 游客 旅行 景区", "旅游", "国内外旅行目的地、景点与酒店"),
    subject("agriculture", "农业 农村 农民 种植 养殖", "三农问题", "農業、農村與農民的生活"),
    subject("world", "美国 总统 国际 外交 俄罗斯", "国际局势", "國際政治與外交"),
    subject("culture", "文化 历史 艺术 书法 诗词", "文化艺术", "传统文化、文学和历史"),
)


def read(path: Path) -> tuple[list[Row], Sequence[Subject]]:
    """The rows, each with its subject's label as its `event`, and the subjects of their language."""
    with path.open(encoding="utf-8", newline="") as lines:
        if path.suffix == ".csv":
            return [
                Row(title, text.replace("\\", " "), label, "en") for label, title, text in csv.reader(lines)
            ], ENGLISH
        rows = map(json.loads, lines)
        return [Row(row["sentence"], "", row["label_desc"].removeprefix("news_"), "zh") for row in rows], CHINESE


def auc(scores: Sequence[float], wanted: Sequence[bool]) -> float:
    on, off = np.array(scores)[np.array(wanted)], np.array(scores)[~np.array(wanted)]
    return float(mannwhitneyu(on, off).statistic) / (len(on) * len(off))


def keyword_auc(rows: Sequence[Row], subject: Subject) -> float:
    scores = [sum(word in f"{row.title} {row.text}".lower() for word in subject.keywords.split()) for row in rows]
    return auc(scores, [row.event in subject.labels.split() for row in rows])


def judge(rows: Sequence[Row], subject: Subject, about: str, embed: Embed | None) -> tuple[float, float, float]:
    """The AUC of relevance, and the precision and recall of what passes."""
    articles = as_articles(rows)
    wanted = {url: row.event in subject.labels.split() for url, row in zip(articles, rows, strict=True)}
    selection = gate([Event(id=url, urls=(url,)) for url in articles], articles, about, embed=embed)
    relevance = {event.id: event.relevance for event in (*selection.kept, *(each.event for each in selection.left_out))}
    right = sum(wanted[event.id] for event in selection.kept)
    area = auc([relevance[url] for url in wanted], list(wanted.values()))
    return area, right / max(len(selection.kept), 1), right / sum(wanted.values())


def topics(day: Sequence[Row], subject: Subject, about: str, embed: Embed | None) -> list[bool]:
    """Whether each topic of the day's edition has an article with the subject's label."""
    articles = as_articles(day)
    wanted = {url for url, row in zip(articles, day, strict=True) if row.event in subject.labels.split()}
    passed = gate(group(articles), articles, about, embed=embed).kept
    return [not wanted.isdisjoint(event.urls) for event in choose(rank(passed, articles), articles, 3).kept]


def remembering(embed: Embed) -> Embed:
    one = cache(lambda text: embed([text])[0])

    def embed_once(texts: Sequence[str]) -> Vectors:
        return np.array([one(text) for text in texts])

    return embed_once


def report(rows: Sequence[Row], subjects: Sequence[Subject], embed: Embed | None) -> None:
    days = [random.Random(seed).sample(rows, min(DAY_SIZE, len(rows))) for seed in range(DAYS)]
    print("keywords    AUC  precision  recall  topics on subject")
    table, verdicts = [], []
    for each in subjects:
        for about in each.lines:
            table.append((keyword_auc(rows, each), *judge(rows, each, about, embed)))
            own = [right for day in days for right in topics(day, each, about, embed)]
            verdicts += own
            print("{:8.3f} {:6.3f} {:10.3f} {:7.3f}".format(*table[-1]), f"{sum(own):4} of {len(own):<4} {about}")
    means = map(fmean, zip(*table, strict=True))
    print("{:8.3f} {:6.3f} {:10.3f} {:7.3f}".format(*means), f"{sum(verdicts):4} of {len(verdicts):<4} ALL")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the subject gate.")
    parser.add_argument("path", type=Path, help="AG News as .csv, or TNEWS as .jsonl")
    parser.add_argument("--embeddings", help="a model's folder, or its name on the hub")
    parser.add_argument("--every", type=int, default=1, help="use only every Nth row")
    parser.add_argument("--fitted", action="store_true", help="score the fitted half and not the held-out one")
    arguments = parser.parse_args()
    rows, subjects = read(arguments.path)
    embed = remembering(Embedder(arguments.embeddings, Path.cwd())) if arguments.embeddings else None
    report(rows[:: arguments.every][0 if arguments.fitted else 1 :: 2], subjects, embed)


if __name__ == "__main__":
    main()
