"""Government, conflict and society."""

from briefing.editorial.beats.beat import Beat

BEATS = (
    Beat(
        "world-affairs international-affairs world-news international-news global-affairs world-politics "
        "international-politics geopolitics 国际新闻 国际局势 国际政治 国际时事 国际形势 地缘政治",
        "prime-minister rebel coup regime refugee hostage 政变 难民 人质 伊核 中东 局势",
        "美国 俄罗斯 伊朗 以色列 叙利亚 朝鲜 欧盟 印度 日本 总统 英国 德国 法国 韩国 土耳其 外媒 美媒 俄媒",
        parts="politics diplomacy war terrorism",
    ),
    Beat(
        "politics political government 政治 时政 政府 政坛",
        "senate senator congress congressman parliament parliamentary lawmaker prime-minister democrat republican "
        "legislation White-House GOP opposition-party opposition-leader ruling-party impeachment presidential MP "
        "总统 国会 议会 议员 立法院 立委 行政院 首相 总理 政党 内阁 白宫 执政 弹劾 民进党 国民党",
        "president minister governor mayor cabinet coalition opposition party leader bill administration protest "
        "市长 部长 官员 法案 抗议 government",
        parts="elections",
    ),
    Beat(
        "elections electoral 选举 大选",
        "voter ballot referendum midterm caucus polling-station runoff re-election 选民 候选人 竞选 民调 公投 选票 "
        "参选 连任",
        "candidate vote voting campaign poll primary elected 投票 当选",
    ),
    Beat(
        "diplomacy diplomatic foreign-policy international-relations foreign-affairs 外交 国际关系",
        "ambassador embassy diplomat envoy sanctions treaty foreign-minister foreign-ministry secretary-of-state "
        "United-Nations UN security-council peace-talks NATO 大使馆 使馆 制裁 外长 双边 联合国 安理会 国务卿 建交 "
        "断交 北约 访华 核协议",
        "summit talks ally bilateral 峰会 大使 会晤 访问 谈判 盟友",
    ),
    Beat(
        "war warfare conflict armed-conflict 战争 冲突 战事",
        "troops airstrike air-strike ceasefire cease-fire truce insurgent militia militant rebel invasion shelling "
        "artillery peacekeeper 空袭 停火 开战 轰炸 战场 交火 叛军 炮击 二战 抗战 战役 战败",
        "soldier fighting killed bomb attack forces clash civilian violence 袭击 士兵 入侵 conflict 冲突",
    ),
    Beat(
        "military defence defense armed-forces 军事 国防 军队",
        "army navy soldier air-force Pentagon 海军 空军 陆军 军演 美军 俄军 解放军 部队 国军 军方 士兵 特种兵 军人 "
        "作战 日军 军官 司令 退役军人 老兵 军区 阅兵",
        "commander 演习 基地 marines 将军",
        parts="war weapons",
    ),
    Beat(
        "weapons weaponry 武器 武器装备 军备 军武",
        "missile warship fighter-jet submarine aircraft-carrier warhead 导弹 飞弹 战机 战斗机 轰炸机 航母 军舰 "
        "驱逐舰 护卫舰 潜艇 坦克 核武 步枪 军售 防空 战舰 舰艇 核弹 火炮 装甲 军机 军工 歼 鱼雷 弹药",
        "tank drone radar 雷达 装备 无人机 直升机 舰 枪",
    ),
    Beat(
        "terrorism terrorist terror 恐怖主义 恐怖袭击 反恐",
        "al-Qaeda Islamic-State ISIS Taliban suicide-bomber car-bomb jihadist extremist 恐袭 恐怖分子 塔利班 极端组织",
        "bombing hostage militant gunmen 爆炸",
    ),
    Beat(
        "disasters natural-disasters extreme-weather 灾害 灾难 天灾 自然灾害",
        "earthquake quake tsunami hurricane typhoon flood flooding wildfire landslide tornado death-toll 地震 海啸 "
        "台风 飓风 洪水 山火 泥石流 土石流",
        "storm evacuated rescue victim 暴雨 豪雨 救援 遇难 disaster",
    ),
    Beat(
        "law legal justice courts judiciary 法律 司法 法院",
        "judge lawsuit lawyer attorney statute legislation verdict prosecutor unconstitutional plaintiff jury sue "
        "sued judgment 法官 诉讼 律师 判决 立法 法案 起诉 法规 检察",
        "ruling ruled appeal trial copyright regulation 审理 违法",
    ),
    Beat(
        "regulation regulator regulatory 监管 法规 管制",
        "antitrust watchdog legislation 反垄断 立法 法案",
        "rule law ban fine fined bill compliance 规定 禁止 罚款",
    ),
    Beat("rights 权利 权益", "personhood 人权"),
    Beat(
        "human-rights civil-rights civil-liberties 人权",
        "torture dissident political-prisoner Amnesty censorship discrimination 酷刑 异议人士 歧视 言论自由",
        "activist detained abuse",
    ),
    Beat(
        "crime criminal policing 犯罪 治安",
        "police murder theft fraud prison robbery homicide burglary 警方 警察 逮捕 嫌疑 诈骗 杀人 判刑 被捕",
        "arrest arrested suspect prosecutor charged sentenced shooting",
    ),
    Beat(
        "guns firearms gun-control gun-violence 枪支 枪枝 控枪",
        "shooting gunman NRA rifle handgun Second-Amendment 枪击 枪手",
        "background-check",
    ),
    Beat(
        "immigration migration immigrant migrant 移民",
        "asylum refugee deportation deported undocumented border-wall border-patrol 难民 遣返 庇护 移工",
        "border visa citizenship 边境 签证",
    ),
    Beat(
        "education 教育",
        "teacher curriculum tuition classroom pupil exam 学生 教师 老师 课程 招生 考生 家长 考试 学霸 班主任 幼儿园 "
        "教学 升学 作文 试题 备考 辅导 校园 教材 留学 学历",
        "student graduate degree 学习 孩子 毕业 成绩 专业 数学 英语 语文 培训 知识点 分数 人才",
        parts="schools universities",
    ),
    Beat(
        "schools 学校 中小学",
        "high-school headteacher pupil classroom 小学 中学 高中 初中 中考 校长",
        "teacher 老师 学生",
    ),
    Beat(
        "universities higher-education college 大学 高校 高等教育",
        "campus undergraduate 高考 考研 本科 研究生 录取 学测 985 211",
        "professor student 学院 博士 教授",
    ),
    Beat(
        "religion religious 宗教",
        "church mosque pope Vatican bishop Catholic Buddhist 教会 教宗 佛教 清真寺",
        "Christian Muslim faith temple 寺庙",
    ),
)
