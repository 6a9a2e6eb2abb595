"""Money, work and industries."""

from briefing.editorial.beats.beat import Beat

BEATS = (
    Beat(
        "business corporate commerce 商业 财经 商界",
        "Inc Corp retailer chief-executive CEO shareholder bankruptcy conglomerate 企业 董事长 创业 破产",
        "company firm sales price deal billion executive maker customer contract supplier cost 公司 市场 亿元 集团 "
        "商业 行业 产业 品牌 收入 赚钱",
        parts="economy finance earnings mergers trade",
    ),
    Beat(
        "economy economics economic macroeconomics 经济 总体经济 宏观经济",
        "GDP recession economist unemployment consumer-spending consumer-confidence retail-sales deficit IMF jobless "
        "财政 失业率 衰退",
        "growth spending demand tax manufacturing price 增长 消费 税",
        parts="inflation monetary-policy trade",
    ),
    Beat(
        "finance financial investing investment investor 金融 投资 理财 金融理财",
        "bond hedge-fund mutual-fund insurer insurance currency debt pension-fund securities 基金 债券 保险 汇率 "
        "人民币 期货 融资 信托 外汇 利息 债务 借贷 收益率 金价 私募 P2P",
        "dollar euro yen fund asset credit 美元 资金 资本 资产 黄金 收益 钱",
        parts="markets banking monetary-policy earnings",
    ),
    Beat(
        "markets stock-market financial-markets stocks equities 股市 股票 证券 资本市场 金融市场",
        "Wall-Street Dow Nasdaq S&P FTSE Nikkei IPO shareholder investor share-price dividend 股价 A股 港股 美股 "
        "台股 涨停 跌停 大盘 个股 股民 散户 沪指 创业板 上市公司 市值 股东 牛市 炒股 券商 短线 K线 仓位 选股 概念股 "
        "牛股 熊市 指数 复盘 涨幅 跌幅",
        "shares trading trader futures index rally 板块 股权 行情 主力 反弹 market 震荡 股",
    ),
    Beat("banking banks 银行", "lender mortgage 贷款 存款 信用卡", "loan deposit credit"),
    Beat(
        "monetary-policy interest-rates central-banks 货币政策 利率 央行",
        "Federal-Reserve Fed ECB rate-cut rate-hike 美联储 联准会 加息 升息 降息 降准",
        "inflation",
    ),
    Beat("inflation cost-of-living 通胀 通膨 通货膨胀 物价", "consumer-prices CPI", "price 涨价"),
    Beat(
        "earnings 财报 业绩",
        "profit revenue quarterly net-income net-loss 营收 利润 净利 亏损",
        "quarter forecast sales",
    ),
    Beat("mergers acquisitions takeovers M&A 并购 收购", "buyout acquire acquired merge", "bid stake buy 合并"),
    Beat("trade 贸易", "tariff WTO exports imports 关税 进出口", "出口 进口 trade"),
    Beat("tax taxation 税收 税制 税务", "IRS taxpayer VAT 减税 加税 所得税 关税"),
    Beat(
        "employment jobs labour labor 就业 劳工 劳动",
        "layoff unemployment wage trade-union labor-union redundancy job-cuts 裁员 失业 工资 薪资 工会 罢工",
        "worker union strike employee employer 员工 job labor labour",
    ),
    Beat(
        "startups start-ups venture-capital 创业 新创 创投",
        "funding-round unicorn seed-round 融资 独角兽",
        "founder 创始人",
    ),
    Beat(
        "cryptocurrency crypto blockchain 加密货币 虚拟货币 数字货币 区块链",
        "bitcoin ethereum stablecoin NFT 比特币 以太坊 币圈",
    ),
    Beat(
        "housing real-estate property 房地产 楼市 房市 住房 房产 房价",
        "mortgage landlord tenant homebuyer house-price home-price home-sales homelessness 买房 购房 楼盘 租房 房贷 "
        "房租 二手房 开发商 公积金 限购 炒房 地产 户型 首付 房东 商品房 套房 学区房 置业 业主 租金 房企 新房 商铺 "
        "物业费 公寓 别墅",
        "rent apartment home 房子 住宅 小区 物业 拆迁 土地 property 房 落户 装修",
    ),
    Beat(
        "energy 能源",
        "power-plant power-station coal megawatt 煤炭 电厂",
        "fuel utility",
        parts="oil electricity renewables nuclear-power",
    ),
    Beat(
        "oil petroleum oil-and-gas 石油 原油 油价",
        "crude OPEC barrel refinery natural-gas gasoline 天然气 油田",
        "pipeline gas oil",
    ),
    Beat("electricity 电力", "power-grid blackout megawatt power-plant 发电 电网 停电 电价 供电", "grid power"),
    Beat(
        "renewables renewable-energy clean-energy green-energy 再生能源 可再生能源 绿能 绿电",
        "solar-power solar-panel solar-farm wind-farm wind-power offshore-wind hydropower geothermal tidal-power "
        "太阳能 光伏 光电 风电 地热",
        "solar turbine",
    ),
    Beat("nuclear-power nuclear-energy 核电 核能", "reactor nuclear-plant 反应堆 反应炉 核废"),
    Beat(
        "cars automotive automobile auto motoring automaker carmaker 汽车 车市 新车 用车",
        "SUV sedan Toyota Volkswagen Ford BMW Mercedes Honda Nissan General-Motors 车型 轿车 车主 买车 发动机 变速箱 "
        "油耗 二手车 丰田 本田 宝马 奔驰 奥迪 日产 吉利 跑车 越野 车展 试驾 豪车 驾照 轮胎 车企 车辆 驾考 车祸 停车 "
        "开车 座驾 国产车 合资车 自动挡 手动挡 涡轮 内饰 底盘 保时捷 路虎 别克 哈弗 劳斯莱斯 兰博基尼 法拉利 摩托车",
        "vehicle driver dealership 车 驾驶 大众 司机 动力 改装",
        parts="electric-vehicles",
    ),
    Beat(
        "electric-vehicles electric-cars EV 电动车 电动汽车 新能源汽车 新能源车",
        "Tesla BYD charging-station 特斯拉 比亚迪 充电桩 纯电",
        "battery 续航",
    ),
    Beat(
        "transport transportation transit 交通 运输",
        "railway rail subway highway motorway ferry 铁路 高铁 地铁 捷运 公交 高速公路",
        "train bus road traffic bridge passenger",
        parts="aviation",
    ),
    Beat(
        "aviation airlines air-travel 航空 民航",
        "airport Boeing Airbus airways flight-attendant 航班 机场 波音 客机",
        "flight plane pilot passenger aircraft 飞机",
    ),
    Beat(
        "agriculture agricultural farming farmer rural 农业 农村 农民 三农",
        "farm crop livestock harvest fertiliser fertilizer wheat cattle dairy pesticide 种植 养殖 农产品 农户 粮食 "
        "乡村 耕地 养猪 猪价 玉米 小麦 水稻 宅基地 化肥 农药 果园 农田 农场 农机 农家 农作物 庄稼 渔业 畜牧 猪场 "
        "养牛 养鸡 大棚 施肥 栽培 丰收",
        "村民 村 蔬菜 扶贫 补贴 亩 水果 品种 猪 农",
    ),
)
