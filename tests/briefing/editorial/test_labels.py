from datetime import UTC, datetime

import pytest

from briefing.editorial.subject.labels import labels_of
from briefing.news import Article


@pytest.mark.parametrize(
    ("title", "text", "label"),
    [
        (
            "First power flows from Skerry Sound",
            "The array in Skerry Sound made power. More power is due.",
            "Skerry Sound",
        ),
        (
            "Council Votes To Close Holm Ferry",
            "The council voted to close the Holm ferry. The council is poor.",
            "Holm Ferry",
        ),
        ("渡輪在濃霧中撞上防波堤", "一艘渡輪在濃霧中撞上防波堤。渡輪已經拖回碼頭，渡輪公司道歉。", "渡輪"),
        ("青石鎮圖書館整修完成", "青石鎮圖書館昨天開放，整修花了兩年。青石鎮圖書館有新的閱覽室。", "青石鎮圖書館"),
    ],
)
def test_a_story_is_known_by_the_name_that_its_text_repeats(title, text, label):
    article = Article(url="https://a.example/1", title=title, publisher="", text=text, fetched_at=datetime.now(UTC))
    assert {labels_of([article] * copies, ["Council raises rents"])[0] for copies in (1, 3)} == {label}
