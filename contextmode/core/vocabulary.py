"""The words that recall ignores, and the topics by which it finds what was put otherwise."""

from typing import NamedTuple

ENGLISH_STOP_WORDS = frozenset(
    """
    a about after again all also am an and any anything are as ask asked at back be because been
    before being but by bye can chat could day did didn do does doesn don earlier else fine first
    for forgot from gave get give given go going good got great had has have he hello help her here
    hey hi him his how i if in into is isn it its just know let like ll look lot many may me mention
    mentioned might more much my need nice no not now of off oh ok okay on once one only or other
    our out over please previously provide provided re really recall remember remind right said same
    say see she should so some something sorry sounds still sure take tell than thank thanks that
    the their them then there these they thing think this those time to today told too up us use
    used ve very want wanted was we well were what when where which who why will with would yeah yes
    yet you your
    """.split()
)

# Taken out of a Chinese question before it is cut into characters and pairs.
CHINESE_STOP_WORDS = tuple(
    """
    记不记得 不好意思 之前 以前 先前 刚才 刚刚 前面 上次 开始 最初 来着 记得 提醒 告诉 提到 提过
    说过 什么 怎么样 怎么 多少 哪个 哪些 哪里 这个 那个 一个 一下 可以 能否 是否 请问 谢谢 感谢
    麻烦 你好 您好 好的 知道 明白 现在 今天 还是 就是 但是 然后 不错 没有 有没有 东西 问题 时候
    我 你 您 他 她 它 们 的 了 吗 呢 吧 啊 呀 哦 嗯 哈 啦 是 在 有 和 跟 与 这 那 哪 啥 个 些 还
    也 都 就 再 很 太 真 挺 好 不 没 能 会 想 要 说 给 帮 请 问 对 把 被 过 到 来 去 么 一
    """.split()
)


class Topic(NamedTuple):
    # A customer who asks again seldom uses the same word.
    words: str
    # How an answer looks, since "in Fremont" has no word in common with "which city?".
    shape: str = ""
    # Other ways of asking for it.
    asked: str = ""


_HOUR = r"(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_NOT_A_PLACE = r"(?!I\b|(?:Jan|Febr)uary|March|April|May|Ju(?:ne|ly)|August|\w+ber\b|\w+day\b)"

TOPICS = (
    Topic(
        "username user login handle account nickname screenname 用户名 账号 帐号 账户 昵称",
        r"(?<![\w@.])[A-Za-z][A-Za-z_.]{2,20}\d[A-Za-z\d_]*(?![\w@])",
        r"(?:sign|log)\w* ?(?:in|on)\b|登录",
    ),
    Topic(
        "zip zipcode postcode postal 邮编 邮政编码",
        r"(?<![\d-])\d{5,6}(?!\d)|\b[A-Z]{1,2}\d\w? \d[A-Z]",
    ),
    Topic(
        "city town location area region neighborhood neighbourhood destination place venue spot "
        "城市 地方 地点 位置 场所 去处 目的地",
        r"\b(?i:in|to|from|near|at|around|of|for|try|about|visit\w*) (?:the )?"
        rf"{_NOT_A_PLACE}[A-Z][A-Za-z]"
        r"|(?<![这那该此的个家些])(?:[园宫馆寺庙山湖海场街巷村镇楼院城谷峡岛塔陵坛店厅吧]|中心|胡同)[）)]|[（(][^（()）]{2,12}[）)]"
        r"|[就去到从在选][^，。？！,?的个家]{1,12}(?:[园宫馆寺庙山湖海场街巷村镇楼院城谷峡岛塔陵坛店厅市区吧]|中心|胡同|周边|附近)",
        r"\bwhere|哪[儿里家]|[去在到]哪|那家|名[字称]|叫[什啥]|景点|餐[馆厅]|店",
    ),
    Topic(
        "time hour clock 时间 几点 钟点",
        rf"(?i:\b\d\d?:\d\d|\d ?[ap]\.?m\b|o.?clock|\b(?:past|quarter to) {_HOUR}\b|\bnoon|midnight"
        rf"|\b{_HOUR} (?:in the|at) (?:morning|afternoon|evening|night)"
        rf"|(?:morning|afternoon|evening|night) (?:at )?{_HOUR}\b)"
        r"|[\d一二两三四五六七八九十]点[钟半\d]|[上中下]午\w?\w?点",
        r"\b(?:when|(?:what|which|the) time)\b|时候",
    ),
    Topic(
        "day date 日期",
        r"(?i:\d(?:st|nd|rd|th)\b|(?:mon|tues|wednes|thurs|fri|satur|sun)day|tomorrow)|\d[号日]|[明后]天",
        r"\bwhen\b|时候|哪一?天|几号",
    ),
    Topic(
        "budget price amount figure money 预算 价位 价格 金额",
        r"[$¥€£] ?\d|\d ?[元块]|\b(?:dollars?|bucks|euros?|pounds)\b",
        r"how much|多少钱",
    ),
    Topic(
        "dish food eat meal menu taste cuisine 菜 菜品 吃 美食 尝 馋 食物",
        r"(?:[道个]|推荐|特色|招牌)菜|[想要爱能去]吃|品?尝",
    ),
    Topic("member membership loyalty tier 会员 等级", r"(?i:\b(?:gold|silver|bronze|platinum)\b)"),
    Topic(
        "colour color shade 颜色 色", r"(?i:\b(?:black|white|red|blue|green|gr[ae]y|pink|navy)\b)"
    ),
    Topic("product item model 商品 产品"),
    Topic(
        "allergic allergy allergies sensitive intolerant safe avoid 过敏 敏感 忌口 安全",
        asked="can't i|我不能",
    ),
    Topic("size fit measurement tall height weight 尺码 尺寸 码 身高 体重"),
    Topic("gift present birthday anniversary occasion 礼物 生日 纪念日 送给"),
    Topic("child children kid son daughter baby 孩子 小孩 儿子 女儿 宝宝"),
    Topic("father dad mother mum mom parent 爸 妈 父亲 母亲"),
    Topic("pet dog cat 宠物 狗 猫"),
    Topic("coupon promo voucher 优惠券 优惠码"),
    Topic("company business employer 公司 单位 抬头"),
    Topic("broken damaged faulty defect problem wrong 坏 故障 破损 毛病"),
    Topic("prefer favourite favorite 喜欢 偏好 偏爱"),
)

# What a message looks like that has anything to remember in it: a name, a figure or a wish.
PARTICULARS = (
    r"(?<=[a-z,] )(?!I\b)[A-Z]|\d|\b(?:want|need|looking for|would like|'d like)\b"
    r"|我[想要]|帮我|推荐|就[去选要]"
)
