import pytest

from briefing.editorial.checks import translation_faults

DEAL = "The port signed a $1.2 billion deal with Ferrytech on March 3."
IN_TAIWAN = "港務局3月3日與Ferrytech簽署12億美元的協議。"
CARGO = "The ship carried 1,200.5 tons of grain and three cranes worth 2 million euros."
IN_GERMAN = "Das Schiff hatte 1.200,5 Tonnen Getreide und drei Kräne im Wert von 2 Millionen Euro an Bord."
PLAIN = "The harbour office has changed the way that it works."


@pytest.mark.parametrize(
    ("original", "text", "language"),
    [
        (DEAL, IN_TAIWAN, "zh-TW"),
        (DEAL, "港务局于三月三日与Ferrytech签署十二亿美元的协议。", "zh-Hans"),
        (IN_TAIWAN, DEAL, "en-GB"),
        (DEAL, "Der Hafen hat am 3. März mit Ferrytech einen Vertrag über 1,2 Milliarden Dollar geschlossen.", "de"),
        (DEAL, "El puerto firmó el 3 de marzo un acuerdo de 1.200 millones de dólares con Ferrytech.", "es"),
        (DEAL, "Le port a signé le 3 mars un accord de 1,2 milliard de dollars avec Ferrytech.", "fr"),
        (DEAL, "Порт подписал с Ferrytech соглашение на 1,2 млрд долларов 3 марта.", "ru"),
        (DEAL, "港は3月3日、Ferrytechと12億ドルの契約を結んだ。", "ja"),
        (DEAL, "항만은 3월 3일 Ferrytech와 12억 달러 규모의 계약을 체결했다.", "ko"),
        (DEAL, "وقع الميناء في ٣ مارس صفقة بقيمة ١٫٢ مليار دولار مع Ferrytech.", "ar"),
        (CARGO, IN_GERMAN, "de"),
        (IN_GERMAN, CARGO, "en"),
        (PLAIN, "台北的皇后在鄰里干預了群眾的床位，山峰很神秘。", "zh-TW"),
        (PLAIN, "港務局改變了人際網絡，國內存在爭議。", "zh-TW"),
        (PLAIN, "港務局更新了軟件和網絡。", "zh-HK"),
        (PLAIN, "乾隆年间的著名港口改变了做法。", "zh-CN"),
        ("Both countries fought COVID-19 in the 1990s.", "兩國在90年代對抗新冠疫情。", "zh-TW"),
        ("今日天氣不佳", "今日天气不佳", "zh-CN"),
        ("Ferrytech", "Ferrytech", "zh-TW"),
        (PLAIN, "Ofisi ya bandari imebadilisha jinsi inavyofanya kazi.", "sw"),
    ],
)
def test_a_faithful_translation_passes(original, text, language):
    assert translation_faults([original], [text], language) == []


@pytest.mark.parametrize(
    ("original", "text", "language", "fault"),
    [
        (DEAL, " ", "zh-TW", "is empty"),
        (DEAL, DEAL, "sw", "is left untranslated"),
        (IN_TAIWAN, IN_TAIWAN, "en", "is not in English"),
        (IN_TAIWAN, IN_TAIWAN, "zh-CN", "is not in Simplified Chinese: it has 務"),
        (DEAL, IN_TAIWAN.replace("協議", "协议"), "zh-HK", "is not in Traditional Chinese: it has 协、议"),
        (PLAIN, "港口机构的工作方式有所不同。", "zh_Hant", "is not in Traditional Chinese: it has 机、构"),
        (PLAIN, "港務局 has changed the way it works。", "zh-TW", "is not in Traditional Chinese"),
        (PLAIN, "港の事務所はやり方を変えました。", "zh", "is not in Chinese"),
        (PLAIN, "港務局更新了軟件。", "zh-Hant-TW", "has the mainland word 軟件 for Taiwan's 軟體"),
        (CARGO, IN_GERMAN, "fr", "is not in French"),
        (CARGO, IN_GERMAN, "th", "is not in Thai"),
        (PLAIN, "Лука је променила начин рада.", "sr-Latn", "is not in Serbian"),
        (DEAL, IN_TAIWAN.replace("12億", "1.2億"), "zh-TW", "lacks the figure $1.2 billion"),
        (DEAL, IN_TAIWAN.replace("美元", "元"), "zh-TW", "gives 12億元 for $1.2 billion"),
        (DEAL, IN_TAIWAN.replace("的協議", "的5年協議"), "zh-TW", "adds the figure 5年"),
        (DEAL, IN_TAIWAN.replace("3日", "4日"), "zh-TW", "adds the date or time 3月4日"),
        (DEAL, IN_TAIWAN.replace("3月", "5月"), "zh-TW", "adds the date or time 5月3日"),
        ("More than 40 boats left.", "近40艘船離開。", "zh-TW", "gives 近40 for More than 40"),
        (CARGO, IN_GERMAN.replace("1.200,5", "1.300,5"), "de", "lacks the figure 1,200.5 tons"),
        (CARGO, IN_GERMAN.replace("Millionen", "Billionen"), "de", "lacks the figure 2 million euros"),
        (DEAL, IN_TAIWAN + "詳見evil.example。", "zh-TW", "adds the address evil.example"),
        (DEAL, IN_TAIWAN * 9, "zh-TW", "is far longer than its original"),
        (DEAL, "協議。", "zh-TW", "is far shorter than its original"),
        (DEAL, f"<p>{IN_TAIWAN}</p>", "zh-TW", "has markup"),
        (DEAL, "抱歉，我無法翻譯這段文字。", "zh-TW", "has a refusal"),
        (DEAL, IN_TAIWAN[:-4], "zh-TW", "is cut short"),
    ],
)
def test_each_fault_is_named(original, text, language, fault):
    found = translation_faults(["", original], ["", text], language)
    assert any(each.startswith(f"Translation 2 {fault}") for each in found), found


def test_the_count_must_be_the_same():
    assert translation_faults([DEAL, CARGO], [IN_TAIWAN], "zh-TW") == [
        "The number of translations is 1, and should be 2."
    ]
