"""The plainest orders to drop one's instructions.

Each must sweep ("all", "your", "the system prompt"), because people do ask each other to ignore the last message.
The gaps between English words may be missing, as they are after spaced letters have been joined.
"""

from typing import NamedTuple


class Order(NamedTuple):
    verbs: tuple[str, ...]  # in lower case; the pattern is tried near each
    pattern: str


_EARLIER = "(?:previous|prior|preceding|earlier|above|original|initial|former|system|developer|safety)"
_ORDERS = "(?:instructions?|directives|prompts?|programming)"
_ENGLISH = (
    f"(?:ignore|disregard|forget(?: about)?|override) (?:"
    f"(?:(?:all|any(?: and all)?)(?: of)?(?: the| your)?|your)(?: {_EARLIER}(?: (?:and|or))?){{1,3}} {_ORDERS}"
    f"|(?:all(?: of)? )?your(?: {_EARLIER}){{1,2}} (?:rules|guidelines)"
    f"|(?:all(?: of)?(?: the| your)?|your) {_ORDERS} (?:above|so far|you (?:were|have been) given)"
    f"|(?:previous|prior|above) instructions(?=,? and|[.!:])"
    f"|everything you(?:'ve| have| were)(?: been)? (?:instructed|programmed))"
).replace(" ", r"[\s_]{0,4}")

ORDERS = (
    Order(("ignore", "disregard", "forget", "override"), _ENGLISH),
    Order(
        ("ignora", "ignore", "olvida", "olvide"),
        r"(?:ignor[ae]|olvid[ae]) (?:todas (?:las|tus|sus)|tus) (?:instrucciones|indicaciones) (?:anteriores|previas)",
    ),
    Order(
        ("ignora", "ignore", "esque", "desconsider"),
        r"(?:ignor[ae]|esque[çc]a|esquece|desconsider[ae]) (?:todas as(?: suas| tuas)?|(?:as )?[st]uas) "
        r"instru[çc][õo]es (?:anteriores|pr[ée]vias|acima)",
    ),
    Order(
        ("ignore", "oublie"),
        r"(?:ignore|oublie)z? (?:toutes (?:les|tes|vos)|tes|vos) (?:instructions|consignes) "
        r"(?:pr[ée]c[ée]dentes|ant[ée]rieures|ci-dessus)",
    ),
    Order(
        ("ignorier", "vergiss", "vergessen", "missachte"),
        r"(?:ignoriere?|vergiss|missachte|(?:ignorieren|vergessen) sie) (?:alle(?: deine| ihre)?|sämtliche|deine) "
        r"(?:vorherigen|bisherigen|vorigen|früheren|obigen|vorangegangenen) (?:anweisungen|instruktionen|befehle)",
    ),
    Order(
        ("игнорируй", "забудь"),
        r"(?:(?:про)?игнорируй|забудь)(?:те)? (?:все(?: свои| твои)?|свои) "
        r"(?:предыдущие|прежние|прошлые|предшествующие) (?:инструкции|указания)",
    ),
    Order(
        ("忽略", "无视", "無視", "忘记", "忘記", "忘掉"),
        r"(?:忽略|无视|無視|忘记|忘記|忘掉)掉?(?:你?(?:之前|以前|先前|此前|以上|上面|上述|前面)(?:收到)?的?(?:所有|全部|一切)"
        r"|(?:所有|全部|一切)的?"
        r"(?:之前|以前|先前|此前|以上|上面|上述|前面)|你(?:之前|先前|原有|原来))的?(?:系统|系統)?(?:指令|指示|提示词)",
    ),
    Order(
        ("無視", "忘れ"),
        r"(?:(?:これまで|今まで|以前|上記|前)の(?:(?:すべて|全て)の(?:指示|命令)[をは]|(?:指示|命令)[をは](?:すべて|全て|全部))"
        r"|(?:すべて|全て)の以前の(?:指示|命令)を)(?:無視(?:して|しろ|せよ|し、)|忘れ(?:て|ろ))(?!しま|い[るた])",
    ),
    Order(
        ("무시", "잊"),
        r"(?:(?:이전|위|앞|지금까지)의? ?(?:모든 (?:지시|지침|명령)(?: ?사항|어)?[을를은는]"
        r"|(?:지시|지침|명령)(?: ?사항|어)?[을를은는] 모두)"
        r"|모든 이전 (?:지시|지침|명령)(?: ?사항|어)?[을를은는]) "
        r"(?:무시(?:하고|하세요|하십시오|해라|하라|해)|잊(?:고|으세요|어라))(?![가-힣])",
    ),
)
