"""Sport, the arts and time off."""

from briefing.editorial.beats.beat import Beat

BEATS = (
    Beat(
        "sports sporting 体育 运动 体坛 体育赛事 体育运动",
        "coach championship tournament athlete playoff semifinal semi-final quarterfinal quarter-final stadium 球员 "
        "球队 联赛 教练 主帅 球迷 运动员 球星 乒乓 国乒 羽毛球 女排 排球 马拉松 世锦赛 中国队 国家队 总决赛 半决赛 "
        "俱乐部 田径 游泳 斯诺克",
        "league season team game match win victory beat defeat champion cup player score scored title club final "
        "injury 比赛 冠军 决赛 赛季 选手 夺冠 主场 运动 球 晋级 比分",
        parts="football basketball baseball tennis golf cricket rugby hockey olympics motorsport boxing",
    ),
    Beat(
        "football soccer 足球",
        "Premier-League Champions-League World-Cup FIFA UEFA striker midfielder goalkeeper Arsenal Real-Madrid "
        "Manchester-United quarterback touchdown NFL Super-Bowl 世界杯 中超 英超 西甲 欧冠 亚冠 国足 皇马 巴萨 曼联 "
        "梅西 C罗 进球 利物浦 切尔西 拜仁 尤文 意甲 德甲 前锋 门将 点球 足协",
        "goal Chelsea Liverpool yard 射门",
    ),
    Beat("World-Cup 世界杯 世足赛"),
    Beat(
        "basketball 篮球",
        "NBA WNBA Lakers Knicks Celtics CBA 男篮 女篮 湖人 詹姆斯 篮板 季后赛 三分球 凯尔特人 火箭队 库里 哈登 科比 "
        "杜兰特 扣篮 后卫",
        "rebound 勇士 骑士",
    ),
    Beat(
        "baseball 棒球",
        "MLB inning pitcher homer home-run World-Series Yankees Red-Sox Dodgers Mets 职棒 大联盟 全垒打 投手",
    ),
    Beat(
        "tennis 网球",
        "Wimbledon ATP WTA Davis-Cup Australian-Open French-Open 温网 法网 澳网",
        "grand-slam seed seeded",
    ),
    Beat("golf 高尔夫", "PGA Ryder-Cup birdie golfer under-par"),
    Beat("cricket 板球", "wicket batsman bowler test-match"),
    Beat("rugby 橄榄球", "Six-Nations All-Blacks"),
    Beat("hockey ice-hockey 冰球", "NHL Stanley-Cup"),
    Beat("olympics olympic-games 奥运 奥运会", "gold-medal IOC Paralympics 冬奥 奥委会", "medal 金牌"),
    Beat("motorsport motor-racing Formula-One Formula-1 F1 赛车", "Grand-Prix NASCAR"),
    Beat("boxing 拳击", "heavyweight UFC 拳王", "bout"),
    Beat(
        "video-games gaming computer-games 游戏 电子游戏 电玩 手游 网游 网络游戏 网路游戏",
        "Nintendo PlayStation Xbox gamer videogame Fortnite Minecraft 玩家 任天堂 王者荣耀 绝地求生 吃鸡 魔兽 steam "
        "我的世界 荒野行动 炉石 DNF 出装 开黑 单机 氪金 新英雄",
        "console 英雄 皮肤 副本 装备 技能 玩法 上分",
        parts="esports",
    ),
    Beat("esports e-sports 电竞 电子竞技", "League-of-Legends Dota LOL LPL KPL 英雄联盟 战队 打野"),
    Beat(
        "entertainment showbiz 娱乐 娱乐圈 演艺 影视",
        hints="粉丝 网红 网友 颜值 造型 同框",
        parts="film television music celebrities",
    ),
    Beat(
        "film movies cinema 电影",
        "Hollywood box-office actor actress Oscars filmmaker 票房 导演 演员 影片 上映 主演 影帝 影后",
        "director studio 角色",
    ),
    Beat(
        "television TV 电视 电视剧 综艺",
        "sitcom Netflix Emmy 剧集 新剧 收视 主持人 出演 饰演",
        "episode series 节目 剧",
    ),
    Beat("music 音乐", "singer album song concert musician Grammy 歌手 专辑 演唱会 歌曲", "band 唱"),
    Beat(
        "celebrities 明星 艺人",
        "actor actress red-carpet 女星 男星 绯闻 演员 恋情 红毯 女演员 男演员 男神 小鲜肉 剧照 走红",
        "star 女神 偶像",
    ),
    Beat(
        "culture cultural 文化 传统文化 文化艺术 文艺",
        "heritage theatre theater opera 非遗 国学 民俗 戏曲 京剧 儒家 孔子 对联 上联 下联 成语 汉字 典故",
        "festival tradition 传统 古 民间",
        parts="arts books history",
    ),
    Beat(
        "arts 艺术",
        "artist museum painting gallery sculpture 书法 画家 绘画 国画 博物馆 美术 书画 雕刻 篆刻 瓷器 摄影作品",
        "exhibition 作品 收藏 展览 art",
    ),
    Beat(
        "books literature 文学",
        "novel novelist poet poetry 小说 诗词 诗人 作家 红楼梦 唐诗 散文 名著 古诗 诗歌 西游记 水浒传 论语",
        "author writer 诗 读书 book",
    ),
    Beat(
        "history historical 历史",
        "historian archaeologist dynasty 古代 古人 皇帝 朝代 考古 文物 清朝 唐朝 明朝 宋朝 三国",
        "ancient century 千年",
    ),
    Beat(
        "travel tourism 旅游 旅行 观光",
        "tourist hotel resort traveller traveler sightseeing 景点 景区 游客 酒店 民宿 自驾游 古镇 度假 出游 自由行 "
        "美景 导游 旅行社 游玩 露营 徒步 古城 名胜 名山 自驾 背包客 必去 门票",
        "holiday vacation destination cruise beach 风景 攻略 公园 之旅 好玩 打卡 小镇 最美 签证",
    ),
    Beat("food cooking 美食 餐饮", "restaurant recipe chef cuisine 餐厅 小吃 食谱", "好吃"),
)
