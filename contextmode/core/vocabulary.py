"""The words that recall ignores, and those that it treats as kin, by language."""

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

# A customer who asks again seldom uses the same word.
KINDRED_WORDS = tuple(
    tuple(group.split())
    for group in (
        "username user login handle account nickname screenname 用户名 账号 帐号 账户 昵称",
        "member membership loyalty tier 会员 等级",
        "allergic allergy allergies sensitive intolerant safe avoid 过敏 敏感 忌口 安全",
        "size fit measurement tall height weight 尺码 尺寸 码 身高 体重",
        "colour color shade 颜色 色",
        "dish food eat meal menu taste 菜 吃 美食 尝",
        "gift present birthday anniversary occasion 礼物 生日 纪念日 送给",
        "child children kid son daughter baby 孩子 小孩 儿子 女儿 宝宝",
        "pet dog cat 宠物 狗 猫",
        "coupon promo voucher 优惠券 优惠码",
        "company business employer 公司 单位 抬头",
        "broken damaged faulty defect problem wrong 坏 故障 破损 毛病",
        "prefer favourite favorite 喜欢 偏好 偏爱",
    )
)
