"""Countries and regions."""

from briefing.editorial.beats.beat import Beat

BEATS = (
    Beat(
        "US USA America American United-States 美国",
        "Washington White-House congress senate GOP Pentagon republican democrat 美方 白宫 华盛顿 华府 美军 中美",
        "federal",
    ),
    Beat(
        "UK Britain British United-Kingdom 英国",
        "London England Scotland Wales Westminster Downing-Street 伦敦 英方",
    ),
    Beat("EU European-Union 欧盟", "Brussels eurozone European-Commission 布鲁塞尔 欧方 欧元区", "European"),
    Beat(
        "Europe European 欧洲",
        "Italy Spain Poland Netherlands Sweden Greece 意大利 西班牙 波兰 荷兰",
        parts="EU UK Germany France Ukraine",
    ),
    Beat("Germany German 德国", "Berlin Bundestag 柏林"),
    Beat("France French 法国", "Paris 巴黎"),
    Beat("Russia Russian 俄罗斯 俄国", "Moscow Kremlin Putin 莫斯科 普京 普丁 俄方 俄军"),
    Beat("Ukraine Ukrainian 乌克兰", "Kyiv Kiev 基辅 俄乌"),
    Beat(
        "Asia Asian 亚洲",
        "ASEAN Indonesia Vietnam Thailand Philippines Singapore Malaysia Pakistan 东南亚 东盟 越南 泰国",
        parts="China Taiwan Japan India Korea",
    ),
    Beat("China Chinese 中国", "Beijing Shanghai 北京 上海 中方 大陆 我国 中美"),
    Beat("Taiwan Taiwanese 台湾", "Taipei Kaohsiung 台北 新北 台中 高雄 立法院 立委 行政院 民进党 国民党 两岸 台海"),
    Beat("Hong-Kong 香港", "港府 港人"),
    Beat("Japan Japanese 日本", "Tokyo 东京 日方"),
    Beat("India Indian 印度", "Delhi Mumbai 新德里"),
    Beat("Korea Korean 朝鲜半岛", parts="North-Korea South-Korea"),
    Beat("North-Korea North-Korean DPRK 朝鲜 北韩", "Pyongyang Kim-Jong 平壤 金正恩"),
    Beat("South-Korea South-Korean 韩国 南韩", "Seoul 首尔"),
    Beat(
        "Middle-East Mideast 中东",
        "Iraq Iraqi Baghdad Syria Syrian Lebanon Saudi Yemen Egypt 伊拉克 叙利亚 黎巴嫩 沙特 也门",
        parts="Israel Palestine Iran",
    ),
    Beat("Israel Israeli 以色列", "Jerusalem Tel-Aviv 耶路撒冷 以军"),
    Beat("Palestine Palestinian 巴勒斯坦", "Gaza West-Bank Hamas 加沙 加萨 哈马斯"),
    Beat("Iran Iranian 伊朗", "Tehran 德黑兰"),
    Beat(
        "Africa African 非洲",
        "Nigeria Kenya Sudan Ethiopia Congo Ghana Somalia Uganda Zimbabwe 南非 尼日利亚 肯尼亚 苏丹",
    ),
    Beat(
        "Latin-America South-America 拉丁美洲 拉美 南美",
        "Brazil Argentina Mexico Chile Colombia Venezuela Peru Bolivia Cuba 巴西 阿根廷 墨西哥 委内瑞拉 玻利维亚",
    ),
    Beat("Canada Canadian 加拿大", "Ottawa Toronto 渥太华"),
    Beat("Australia Australian 澳大利亚 澳洲", "Canberra Sydney 悉尼 雪梨"),
)
