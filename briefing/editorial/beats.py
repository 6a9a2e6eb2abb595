"""Common news beats, and the words that give each away.

A report on a senate vote seldom says "politics", and one about a chatbot need not say "AI". This table is the little
that the gate knows beyond the editor's own words, and all that lets an English line judge a Chinese article. It is
model-written. Chinese is in Simplified form, which terms fold Traditional into.
"""

from typing import NamedTuple


class Beat(NamedTuple):
    names: str
    """What an editor calls it. Spaces separate the entries, and a hyphen joins the words of one."""
    signs: str
    """What its reports mention."""


BEATS = (
    Beat(
        "AI artificial-intelligence machine-learning 人工智能 人工智慧",
        "chatbot robot LLM language-model neural-network deep-learning generative-model algorithm sentience "
        "机器人 大模型 语言模型 神经网络 机器学习 深度学习 算法 生成式",
    ),
    Beat(
        "politics 政治 时政",
        "president senate senator congress parliament lawmaker minister governor mayor democrat republican election "
        "government legislation White-House GOP opposition-party "
        "总统 国会 议会 议员 立法院 立委 行政院 首相 总理 政党 内阁 选举 市长",
    ),
    Beat(
        "elections 选举 大选",
        "voter ballot candidate electoral polling referendum midterm caucus 投票 选民 候选人 竞选 民调 公投 选票 参选",
    ),
    Beat(
        "law legal justice courts 法律 司法",
        "judge lawsuit lawyer attorney statute legislation verdict prosecutor copyright regulation unconstitutional "
        "法院 法官 诉讼 律师 判决 立法 法案 起诉 法规 检察",
    ),
    Beat(
        "crime 犯罪 治安",
        "police arrest murder suspect theft fraud prison prosecutor robbery 警方 警察 逮捕 嫌疑 诈骗 杀人 判刑 被捕",
    ),
    Beat(
        "business economy economics finance markets 经济 财经 商业 金融 股市",
        "company investor stock profit revenue earnings bank inflation tariff merger shareholder sales price GDP "
        "unemployment 企业 公司 投资 股价 股票 股权 银行 营收 利润 通胀 通膨 关税 市场 贸易 上市",
    ),
    Beat(
        "technology tech 科技 技术",
        "software computer internet online smartphone app chip semiconductor digital AI robot startup hacker wireless "
        "web 软件 软体 电脑 互联网 网路 手机 芯片 晶片 半导体 人工智能 机器人 数码",
    ),
    Beat(
        "science 科学",
        "scientist researcher laboratory experiment physics biology astronomer species telescope NASA spacecraft "
        "研究 实验 物理 生物 天文 航天 太空",
    ),
    Beat(
        "health healthcare medicine medical 健康 医疗 卫生 医学",
        "hospital doctor patient disease vaccine virus cancer drug pandemic infection "
        "医院 医生 医师 患者 疾病 疫苗 病毒 疫情 癌症 药物 确诊",
    ),
    Beat(
        "climate environment 气候 环境 环保",
        "emission carbon global-warming greenhouse pollution fossil-fuel renewable wildlife drought "
        "排放 暖化 变暖 温室 污染 生态 减碳 碳中和",
    ),
    Beat(
        "energy 能源",
        "oil gas solar coal electricity power-plant reactor renewable pipeline "
        "石油 天然气 电力 发电 核电 太阳能 风电 煤炭",
    ),
    Beat(
        "sports 体育 运动",
        "coach league championship tournament football soccer basketball baseball tennis golf cricket olympic athlete "
        "playoff cup quarterback NBA NFL 比赛 球员 球队 冠军 联赛 教练 足球 篮球 棒球 奥运 决赛 选手 世界杯",
    ),
    Beat(
        "military defence defense war 军事 国防 战争",
        "army navy troops soldier missile weapon airstrike air-force Pentagon ceasefire "
        "军队 海军 空军 陆军 导弹 飞弹 武器 战机 航母 军演 美军 部队",
    ),
    Beat(
        "diplomacy foreign-policy international-relations foreign-affairs 外交 国际关系",
        "ambassador embassy sanctions treaty summit foreign-minister 大使 使馆 制裁 峰会 外长 双边 联合国",
    ),
    Beat(
        "education 教育",
        "school student teacher university college curriculum tuition 学校 学生 教师 老师 大学 高考 课程 招生",
    ),
    Beat(
        "entertainment culture arts 娱乐 文化 艺术",
        "film movie actor actress singer album music television celebrity museum concert "
        "电影 演员 歌手 明星 音乐 导演 电视剧 综艺 票房",
    ),
    Beat(
        "US USA America United-States 美国",
        "Washington White-House congress senate federal republican democrat GOP Pentagon "
        "美方 白宫 华盛顿 华府 美军 中美",
    ),
    Beat("UK Britain British United-Kingdom 英国", "London England Scotland Westminster Downing-Street 伦敦 英方"),
    Beat("EU Europe European 欧盟 欧洲", "Brussels eurozone Germany France Italy Spain 布鲁塞尔 欧方 德国 法国"),
    Beat("China Chinese 中国", "Beijing Shanghai 北京 上海 中方 大陆 我国 中美"),
    Beat("Taiwan Taiwanese 台湾", "Taipei Kaohsiung 台北 新北 台中 高雄 立法院 立委 行政院 民进党 国民党 两岸"),
)
