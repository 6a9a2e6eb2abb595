"""An editor's path in a browser set to zh-TW, over Chinese sources. No page on it has a word of English."""

import re

import pytest
from playwright.async_api import expect

from nightdesk.demo.outlets import Story
from tests.nightdesk.console.browsing import opened, press, signed_in, type_over
from tests.support.models import opinions
from tests.support.server import Reply
from tests.support.waiting import soon
from tests.workflows.newsroom import on_sqlite

pytestmark = [on_sqlite, pytest.mark.thorough]

BROWSER = {"locale": "zh-TW", "user_agent": "5.0"}
PASSWORD = "一個夠長而且很難猜中的密碼"
NOT_ENGLISH = re.compile(
    r"""
      https?://[!-~]+ | (?<![a-z])/[\w./-]+ | `[^`]+`                              # addresses, paths and keys
    | \b(?:[a-z]-)?(?=[a-f]*\d)[0-9a-f]{6,}\b | coast[\d.r-]* | \b(?:site|hook)\b  # ids, the domain and its targets
    | Nightdesk | Temporal | OpenAPI | API | JSON | UTC | US\$ | English           # names, and a language's own name
    """,
    re.VERBOSE | re.ASCII,
)
EVERYTHING_SHOWN = """() => [
    document.title,
    ...[...document.querySelectorAll("body, body *")].flatMap(element => [
        ...[...element.childNodes].filter(node => node.nodeType == Node.TEXT_NODE).map(node => node.data),
        ...["title", "aria-label", "placeholder"].map(name => element.getAttribute(name) ?? ""),
    ]),
]"""

STORIES = {
    "北灣渡輪在濃霧中撞上防波堤": [
        "北灣港務局表示，一艘渡輪清晨在濃霧中撞上北灣港的防波堤，事故造成{hurt}人受傷，傷者都已送往醫院治療。",
        "港務局已經派出拖船把渡輪拖回碼頭，並且暫停北灣港所有航班，等待濃霧散去之後再決定何時恢復航行。",
        "渡輪公司說，船長在出發之前曾經回報雷達故障，公司將會配合海事單位調查，並且全額退還旅客的船票費用。",
    ],
    "青石鎮圖書館整修完成重新開放": [
        "青石鎮立圖書館經過兩年整修之後重新開放，新的館舍增加了兒童閱覽室與自修教室，藏書也比過去多出一倍。",
        "館長表示，整修期間保留了原有的紅磚外牆與木造樓梯，希望讓讀者在借書的同時，也能認識這棟老建築的歷史。",
        "圖書館每天開放到晚間，週末另外安排說故事活動與地方文史講座，鎮民憑借書證就可以免費報名參加。",
    ],
    "茶農改種咖啡因應暖冬": [
        "雲嶺山區的茶農近年陸續改種咖啡，因為冬天越來越溫暖，春茶的產量明顯下滑，咖啡樹反而長得比以前更好。",
        "農會已經添購烘豆設備，並且邀請外地的烘豆師上山授課，協助農民建立自己的品牌，直接把咖啡豆賣給消費者。",
        "農業改良場提醒，咖啡樹要種植多年才能採收，轉作之前應該先評估土壤與水源，避免一次砍掉全部的茶樹。",
    ],
    "少年棒球隊延長賽逆轉奪冠": [
        "白鷺國小少年棒球隊在全縣聯賽的冠軍戰打到延長賽，最後靠著捕手擊出的再見安打，逆轉擊敗尋求連霸的對手。",
        "教練賽後表示，球員整個暑假都在操場練習守備，這座獎盃屬於每一位隊員，也屬於每天到場邊加油的家長。",
        "球隊接下來將代表全縣參加全國大賽，學校正在向校友募款，希望替球員添購新的手套並且支付住宿的費用。",
    ],
    "天文台發現新的彗星": [
        "鹿角天文台的研究人員在例行巡天觀測時發現一顆新的彗星，經過國外多座望遠鏡追蹤，軌道已經獲得確認。",
        "研究人員估計，這顆彗星明年春天最接近太陽，屆時在沒有光害的地方，也許用雙筒望遠鏡就能看見它的彗尾。",
        "天文台計畫在彗星最亮的那幾個夜晚開放參觀，並且在網路上直播觀測畫面，讓無法上山的民眾也能欣賞。",
    ],
    "夜市攤商改用循環餐具": [
        "南門夜市的攤商從這個月起改用可以重複清洗的循環餐具，顧客用餐之後只要把碗盤放回出口的回收站即可。",
        "自治會表示，過去每到假日垃圾桶就堆滿紙碗與竹筷，試辦期間垃圾量少了將近一半，清潔費用也跟著降低。",
        "環保局將補助清洗餐具的費用，如果成效良好，明年會把同樣的做法推廣到市區其他夜市與大型園遊會。",
    ],
}


@pytest.fixture
def chinese_news(outlets, policy, today):
    """Two papers that disagree on a figure, a page that is gone, and a feed that is gone."""

    def stories(hurt):
        told = enumerate(STORIES.items())
        return [Story(str(n), title, [line.format(hurt=hurt) for line in lines]) for n, (title, lines) in told]

    for outlet, name in zip(outlets, ("北灣日報", "海岸電台"), strict=False):
        outlet.source = type(outlet.source)(name, outlet.source.format, [])
    outlets[0].publish(today, [*stories(12), Story("9", "已經下架的報導", [])])
    outlets[1].publish(today, stories(30)[:1])
    outlets[0].routes["/9"] = outlets[2].routes["/feed"] = Reply(status=404)
    policy.set(name="海岸簡報", topics=3)


async def english_on(page):
    """Whether or not it is folded away."""
    shown = "\n".join(await page.evaluate(EVERYTHING_SHOWN))
    return set(re.findall("[A-Za-z]{2,}", NOT_ENGLISH.sub(" ", shown)))


async def sees(page, *texts):
    assert await english_on(page) == set(), page.url
    for text in texts:
        await expect(page.locator("main")).to_contain_text(text)


async def unfold(page):
    await page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


async def does(page, button, *texts):
    await unfold(page)
    await press(page, button)
    await sees(page, *texts)


async def visits(page, address, *texts):
    await page.goto(address)
    await sees(page, *texts)


async def test_signing_in_the_account_and_mistaken_addresses(door, browser):
    page = await signed_in(browser, await door.link(await door.add("編輯", "admin")), **BROWSER)
    await visits(page, f"{door.url}/account", "登入階段")
    await page.get_by_label("新密碼").fill(PASSWORD * 100)
    await does(page, "設定密碼", "密碼長度須為")
    await page.get_by_label("新密碼").fill(PASSWORD)
    await does(page, "設定密碼", "密碼已設定")
    await page.get_by_label("有效天數").evaluate("field => { field.max = ''; field.value = 9999 }")
    await does(page, "建立權杖", "表單的天數：不能大於 3650")

    await visits(page, f"{door.url}/nowhere", "找不到這個頁面")
    await visits(page, f"{door.url}/runs/coast-2020-01-01", "沒有這筆執行")
    await visits(page, f"{door.url}/runs/沒有", "請寫成「領域-日期」")
    await visits(page, f"{door.url}/metrics?days=很多", "天數：必須是整數")
    await visits(page, f"{door.url}/account/password", "不接受這種請求")

    page = await opened(browser, f"{door.url}/sign-in/link?key=0", **BROWSER)
    await sees(page, "已使用過或已過期")
    for password, answer in (("錯的", "名稱或密碼不正確"), (PASSWORD, "沒有待審的稿件")):
        await page.get_by_label("名稱").fill("編輯")
        await page.get_by_label("密碼").fill(password)
        await does(page, "登入", answer)

    page = await signed_in(browser, await door.link(await door.add("讀者", "viewer")), **BROWSER)
    await visits(page, f"{door.url}/users", "這需要管理員角色（所有領域）")


async def test_from_the_queue_to_a_withdrawal(chinese_news, room, door, browser, hook, outlets):
    page, slow = [
        await signed_in(browser, await door.link(await door.add(name, "admin")), **BROWSER) for name in ("編輯", "主編")
    ]
    await does(page, "起草今天這期")
    draft = await room.rested()
    run = f"{door.url}/runs/{draft.run_id}"
    await visits(page, door.url, "政策規定必須審稿", "有缺漏：有來源讀取失敗")
    for editor in (slow, page):
        await visits(editor, f"{run}/review", "伺服器回應 404", "海岸電台 寫的是 30", "排名第 4", "篇獨立報導")

    async def edits(button):
        await does(page, button, "你的修改已儲存")
        await room.rested()
        await visits(page, f"{run}/review", "有人修改過")

    await type_over(page, "第 1 則的標題", "渡輪撞上防波堤")
    await type_over(page, "第 1 則第 1 句", "渡輪在濃霧中撞上了防波堤。")
    for button in ("儲存", "下移", "移除", "替換", "移除這則", "剔除"):
        if button == "替換":
            await unfold(page)
            await page.locator(".event select").first.select_option(index=3)
        await edits(button)
    await does(page, "留到下一期", "已留到下一期")
    await does(page, "要求補充證據", "你已要求補充證據")
    await room.rested()

    await type_over(slow, "第 2 則的標題", "來不及的標題")
    await does(slow, "核准並發布", "這個頁面已過時", "草稿已修改")
    for field, text, refusal in (
        ("第 1 則的標題", "", "標題或譯文不能留空"),
        ("第 1 則的標題", "長" * 501, "標題：最多只能有 500 個字元"),
        ("第 1 則的標題", "標\x01題", "不能含控制字元"),
        ("文章的網址", "不是網址", "並有主機名稱"),
    ):
        await page.goto(f"{run}/review")
        await unfold(page)
        await page.get_by_role("textbox", name=field).fill(text)
        await does(page, "儲存", refusal)

    hook.faults = ["lose the reply"]
    await page.goto(f"{run}/review")
    await does(page, "核准並發布", "你已核准本期")
    await room.rested()
    await visits(
        page, run, "把標題", "改寫了", "移到第 2 則", "排序選題", "沿用", "這次審稿已結束", "不確定 hook 是否收到"
    )
    await visits(slow, run, "連線在對方回應前中斷")
    await visits(page, f"{door.url}/deliveries", "正在等待人工處理", "對方會收到兩次", "失敗的工作", "伺服器回應 404")
    await does(page, "確定已送達", "已記為送達")
    await does(page, "略過", "已略過")

    await visits(page, run, "編輯 回報：已送達")
    await unfold(page)
    await page.get_by_label("要剔除的文章").fill(f"{outlets[0].url}/404")
    await does(page, "重新起草", "的文章或訂閱源")
    await page.goto(run)
    await does(page, "更正內文", "已記錄你的變更")
    run = f"{door.url}/runs/{(await room.rested()).run_id}"
    await page.goto(f"{run}/review")
    await type_over(page, "第 1 則的標題", "更正過的標題")
    await edits("儲存")
    await does(page, "核准並發布", "你已核准本期")
    await room.rested()
    await does(slow, "撤下本期", "在你看過之後情況已有變動", "的「核准」")
    await visits(page, run, "重新開啟本期", "對方回應 200")
    await does(page, "撤下本期", "已記錄這次撤稿")
    await soon(lambda: hook.received[2:])
    await visits(page, run, "第 3 版 · 已撤下")
    await does(page, "回復到第 2 版", "回到第 2 版")

    await visits(page, f"{door.url}/sources", "伺服器回應 404")
    await visits(page, f"{door.url}/runs", "已完成，有缺漏")
    await visits(page, f"{door.url}/metrics", "審稿時間")
    await visits(page, f"{door.url}/stops", "目前沒有任何暫停")
    await does(page, "暫停", "發布已暫停")
    await does(page, "恢復", "你解除了一項暫停")
    await page.goto(f"{door.url}/users")
    assert await english_on(page) == {"admin", "operator"}, "only the names of the two users who were there before"


async def test_a_model_s_faults_a_pause_and_a_broken_policy(chinese_news, model, room, door, browser, policy):
    def invents_a_figure(asked):
        report = asked.material["evidence"][0]
        quote = re.search("[^\n]+?。", report["text"])[0]
        sentence = {"evidence": report["id"], "quote": quote, "text": f"{quote[:-1]}，損失達977萬元。"}
        return {"title": report["headline"], "sentences": [sentence]}

    model.script = invents_a_figure
    model.judge = lambda asked: opinions(asked, {"": {"reason": "地方上的大事。"}})
    run = f"{door.url}/runs/{(await room.draft()).run_id}"
    page = await signed_in(browser, await door.link(await door.add("編輯", "admin")), **BROWSER)
    await visits(
        page, f"{run}/review", "模型寫的文字未通過檢查。第 1 句寫的數字 977", "模型建議採用：「地方上的大事。」"
    )
    await page.get_by_label("理由").fill("數字不對")
    await does(page, "退回草稿", "編輯 退回：數字不對")

    await page.goto(f"{door.url}/stops")
    await press(page, "暫停", page.locator("li", has_text="coast"))
    await page.goto(run)
    await does(page, "重新起草", "編輯 暫停了")

    policy.set(topics=0, timezone="台北", 題數=3)
    await page.goto(f"{door.url}/sources")
    assert await english_on(page) <= {"Nightdesk"}
    assert "policy.yaml" not in await page.locator(".banner.bad").text_content()
