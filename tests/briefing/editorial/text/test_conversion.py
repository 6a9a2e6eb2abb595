"""A quotation may change its script, not its words."""

import pytest

from briefing.editorial.text.conversion import in_other_script


@pytest.mark.parametrize(
    ("simplified", "traditional"),
    [
        ("消息说，这款软件支持网络视频", "消息說，這款軟件支持網絡視頻"),
        ("卡塔尔的出租车", "卡塔爾的出租車"),
        ("阿扎伦卡在城里驻扎", "阿扎倫卡在城裡駐紮"),
        ("教练里弗斯与麦卡弗里", "教練里弗斯與麥卡弗里"),
        ("发言人余小舟说，其余的以后再谈", "發言人余小舟說，其餘的以後再談"),
        ("范小舟表示，范围不变", "范小舟表示，範圍不變"),
        ("台积电在台湾的台风天", "台積電在台灣的颱風天"),
        ("苏亚雷斯与戈迪温", "蘇亞雷斯與戈迪溫"),
    ],
)
def test_only_the_script_changes(simplified, traditional):
    assert in_other_script([simplified], "zh-CN", "zh-TW") == (traditional,)
    assert in_other_script([traditional], "zh-TW", "zh-CN") == (simplified,)


def test_a_name_is_spelt_alike_in_the_title_and_the_sentence_that_introduces_it():
    assert in_other_script(["涂小舟离任", "局长涂小舟周一离任。"], "zh-CN", "zh-HK")[0] == "涂小舟離任"


def test_taiwans_own_words_stay_in_simplified_characters():
    assert in_other_script(["這款軟體的訊息"], "zh-TW", "zh-CN") == ("这款软体的讯息",)


def test_other_languages_are_not_converted():
    assert in_other_script(["Software"], "en", "zh-TW") is None
