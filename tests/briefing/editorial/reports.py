"""Invented reports, each a headline and its sentences, and ways to make a day of them."""

from datetime import UTC, datetime

from briefing.news import Article, Event

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)

Report = tuple[str, ...]

BRIDGE = (
    "Council weighs closing Alderwick bridge after cracks found",
    "Alderwick council is considering closing the town's river bridge after engineers found cracks in two piers.",
    "About 14,000 vehicles cross the bridge every day.",
    "Engineers estimate that repairs to the piers would take 18 months.",
    "Shopkeepers on the east bank fear that a closure would drive customers away.",
    "Councillors will vote on the closure next month.",
)
BRIDGE_RETOLD = (
    "Cracked piers could shut Alderwick bridge",
    "Cracks in two piers could force Alderwick council to shut the river bridge, engineers have warned.",
    "The crossing carries some 14,000 vehicles a day.",
    "A ferry company has offered to run extra boats while the bridge is repaired.",
    "The council has set aside no money for the work.",
)
BRIDGE_VOTE = (
    "Council approves Alderwick bridge closure",
    "Alderwick council voted 21 to 6 to approve closing the cracked river bridge from June.",
    "About 14,000 vehicles cross the bridge every day.",
    "Drivers will be diverted along the northern bypass until the piers are rebuilt.",
)
COMET = (
    "Amateur astronomers discover a green comet",
    "Amateur astronomers at the Fernhollow observatory have discovered a green comet.",
    "The comet will pass closest to the sun in October.",
    "Binoculars should be enough to see the comet before dawn.",
)
BAKERY = (
    "Crumbwell bakery recalls rye loaves",
    "The Crumbwell bakery has recalled 9,000 rye loaves that may contain sesame.",
    "Supermarkets removed the loaves from their shelves overnight.",
    "The bakery blamed a mislabelled sack of flour.",
)
RESERVOIR = (
    "青嵐水庫蓄水量跌破兩成 縣府研議限水",
    "青嵐水庫蓄水量昨天跌破兩成，縣政府正研議實施分區限水。",
    "水庫集水區已經連續90天沒有明顯降雨。",
    "農業局呼籲農民暫緩春耕，並將發放休耕補助。",
    "自來水公司準備了40輛水車，優先供應醫院與學校。",
)
RESERVOIR_RETOLD = (
    "青岚水库蓄水量不足两成，县政府考虑限水",
    "由于连续90天没有明显降雨，青岚水库蓄水量已不足两成，县政府考虑分区限水。",
    "工业园区的厂商开始自行购水，以维持生产线运转。",
)
RESERVOIR_RAIN = (
    "颱風帶來豪雨 青嵐水庫蓄水量回升 縣府取消限水",
    "颱風帶來600毫米豪雨，青嵐水庫蓄水量回升至七成，縣政府宣布取消分區限水。",
    "水庫集水區已經連續90天沒有明顯降雨。",
)
LIBRARY = (
    "星橋圖書館新館開幕",
    "星橋圖書館新館今天開幕，館內藏書超過30萬冊。",
    "新館設有兒童閱覽室，每天開放到晚間十點。",
)


def article(report: Report, url: str = "https://gazette.example/1", published: datetime | None = NOON) -> Article:
    return Article(
        url=url, title=report[0], publisher="The Gazette", text="\n".join(report), fetched_at=NOON, published=published
    )


def day(**reports: Report) -> dict[str, Article]:
    """Each report on a host of its own, at `address(name)`."""
    return {address(name): article(report, address(name)) for name, report in reports.items()}


def address(name: str) -> str:
    return f"https://{name}.example/story"


def event(*names: str) -> Event:
    return Event(id="+".join(names), urls=tuple(sorted(map(address, names))))


def ids(events) -> list[str]:
    return [each.id for each in events]
