"""Technology, science and health."""

from briefing.editorial.beats.beat import Beat

BEATS = (
    Beat(
        "technology tech hi-tech high-tech IT 科技 技术 科学技术",
        "Silicon-Valley gadget robot 数码 机器人 物联网 云计算 大数据",
        "digital device startup user data electronics 智能 用户 研发 IT 技术 电子",
        parts="AI computing internet phones telecoms chips cybersecurity",
    ),
    Beat(
        "AI artificial-intelligence machine-learning 人工智能 人工智慧",
        "chatbot robot LLM language-model neural-network deep-learning generative-model OpenAI ChatGPT Anthropic "
        "DeepMind sentience 机器人 大模型 语言模型 神经网络 机器学习 深度学习 生成式",
        "algorithm 算法",
    ),
    Beat(
        "computing computers 电脑 计算机",
        "PC laptop supercomputer IBM Dell 笔记本 笔电 服务器 联想 主板 显卡 硬盘",
        "server hardware desktop storage",
        parts="software",
    ),
    Beat(
        "software 软件 软体",
        "Microsoft Linux operating-system open-source Oracle database browser programmer app 微软 操作系统 程序员 开源",
        "Windows application developer version 应用",
    ),
    Beat(
        "internet online web 互联网 网路 网际网路",
        "Google Yahoo website search-engine e-commerce broadband e-mail blog Amazon 谷歌 腾讯 阿里 百度 京东 电商 "
        "网站 支付宝 马云 滴滴 美团 淘宝 网易 马化腾 刘强东 亚马逊 网购",
        "download email streaming 网络 平台 online web",
        parts="social-media",
    ),
    Beat(
        "social-media social-networks 社交媒体 社群媒体",
        "Facebook Instagram TikTok YouTube 脸书 微信 抖音",
        "Twitter 微博 推特",
    ),
    Beat(
        "phones smartphones mobile-phones cellphones gadgets consumer-electronics 手机 智能手机 智慧型手机",
        "iPhone iPad iPod Android handset Samsung Nokia Huawei Xiaomi 华为 小米 三星 安卓 OPPO vivo 骁龙",
        "Apple mobile device 苹果 旗舰",
    ),
    Beat(
        "telecoms telecommunications 电信 通信",
        "broadband wireless 5G Wi-Fi VoIP Verizon Vodafone 运营商 宽带 联通",
        "carrier network",
    ),
    Beat(
        "chips semiconductors chipmaker 芯片 晶片 半导体",
        "Intel AMD Nvidia TSMC processor microprocessor 台积电 英特尔 英伟达 辉达 高通 晶圆 处理器 光刻",
        "wafer foundry chip",
    ),
    Beat(
        "cybersecurity cyber-security computer-security information-security infosec 网络安全 资安 资讯安全 信息安全",
        "hacker hacked malware ransomware phishing spyware data-breach cyberattack antivirus spam 黑客 骇客 勒索软件",
        "vulnerability flaw patch worm encryption password 漏洞 泄露",
    ),
    Beat(
        "privacy data-protection 隐私 个资 个人信息",
        "GDPR personal-data surveillance facial-recognition 人脸识别",
        "tracking 泄露",
    ),
    Beat(
        "science scientific 科学 科研",
        "scientist researcher physics biology species fossil genome chemistry 物理 生物 科学家 量子 基因",
        "laboratory experiment study research discovery gene 研究 实验",
        parts="space",
    ),
    Beat(
        "space space-exploration spaceflight astronomy 航天 太空 天文",
        "NASA spacecraft astronaut astronomer telescope orbit SpaceX Mars Saturn asteroid comet 卫星 宇航员 火星 "
        "月球 空间站",
        "rocket satellite planet moon 火箭 宇宙 space",
    ),
    Beat(
        "health healthcare health-care medicine medical public-health 健康 医疗 卫生 医学 公共卫生",
        "hospital doctor patient disease cancer surgery Medicare Medicaid Obamacare NHS FDA 医院 医生 医师 患者 疾病 "
        "癌症 药物 手术 健保 医保",
        "drug treatment nurse 治疗",
        parts="epidemics vaccines",
    ),
    Beat(
        "epidemics pandemic infectious-diseases 疫情 传染病",
        "outbreak quarantine flu 确诊 防疫 流感",
        "virus infection 病毒 感染",
        parts="covid",
    ),
    Beat("covid covid-19 coronavirus 新冠 新冠肺炎 新冠病毒"),
    Beat("vaccines vaccination 疫苗", "vaccinated immunisation immunization 接种"),
    Beat(
        "environment environmental 环境 环保",
        "pollution wildlife conservation biodiversity deforestation endangered recycling EPA 污染 生态 保育 濒危 废水",
        "habitat waste",
        parts="climate",
    ),
    Beat(
        "climate climate-change global-warming climate-crisis 气候 气候变化 气候变迁 暖化",
        "emissions greenhouse fossil-fuel net-zero sea-level 变暖 温室气体 减碳 碳中和 碳排 净零",
        "carbon drought renewable heatwave 排放",
    ),
)
