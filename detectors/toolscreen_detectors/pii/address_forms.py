"""The forms that street addresses take, as patterns. Every repeat is bounded or possessive."""

from toolscreen_detectors.pii import streets

CAPITAL = r"[A-ZÀ-ÖØ-ÞĀ-ſΆ-ΫЀ-Я]"
_WORD = rf"{CAPITAL}[^\W\d_]*+(?:['’-][^\W\d_]++)*+"
_WORD_OR_SHORT = rf"(?:(?:St|Ste|Mt|Ft|Dr|Jr|{CAPITAL})\.|{_WORD})"
_ORDINAL = r"\d{1,3}(?i:st|nd|rd|th)"
_PARTICLES = rf"(?:(?:{streets.PARTICLES}) |[dl]['’]){{0,2}}"
_NAME = rf"{_PARTICLES}{_WORD_OR_SHORT}(?: {_PARTICLES}{_WORD_OR_SHORT}){{0,3}}"
_PLACE = rf"{_NAME}(?![\w@]|\.\w| ?:)"

_NO_YEAR = r"(?!19\d\d|20\d\d)"
_NUMBER = r"\d{1,6}(?:[A-Za-z]| bis)?(?:[/-]\d{1,4}[A-Za-z]?)?(?![\w%]|[.:,-]\d\d?\b|[.:/-]\d)"
_HOUSE = rf"(?<![\w$€£./-])(?<!\d:)(?:(?:H\.)?No\.? ?|Blk )?(?:\d{{1,6}} ){{0,2}}?{_NUMBER}"
_NAMED_UNIT = rf"(?i:{streets.UNITS})\b\.? ?#? ?(?:[A-Z]?-?\d{{1,5}}[A-Za-z]?|[A-Z])"
_SIDE = r"(?:[A-Z]|\d[ºª]|(?i:esq|dto|izq|dcha|andar)\w{0,8})"
_FLOOR = rf"{_ORDINAL} [Ff]loor|\d\d?\.?[º°ª](?: ?{_SIDE})?|\d\d?/F|\d\. (?:OG|th|tv)"
_UNIT = rf"(?:{_NAMED_UNIT}|# ?\d[\w-]{{0,6}}|{_FLOOR})(?!\w)"
_UNIT_FIRST = rf"(?:\b{_UNIT},? )?"
_LETTERED_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
_NUMBERED_POSTCODE = r"\d{4} ?[A-Z]{2}|\d{5}-\d{3,4}|\d{2,4}[ -]\d{3}|\d{3} \d\d|\d{4,6}"
_POSTCODE = rf"(?:{_LETTERED_POSTCODE}|{_NUMBERED_POSTCODE})(?![\w%]|[.:/-]\d)"
_BREAK = r"(?:[ ,.]{0,2}\r?\n[\s,>]{0,16}+|\.?, |\.? - | |,? ?<br ?/?>\s{0,16}+)"

# What may follow a street.
_DOOR = r"(?:(?:, \d\d?[A-Z]| [A-Z] \d\d?| \d\d?(?=, #))(?![\w%]|[.:/-]\d))"
THEN_UNITS = rf"(?: (?:[NS][EW]?|[EW]|North|South|East|West)\b(?!['’]))?{_DOOR}?(?:{_BREAK}{_UNIT}){{0,3}}"
ENDS_IN_UNIT = rf"\b{_NAMED_UNIT}$"
THEN_POSTCODE = rf"(?:{_BREAK}{_PLACE}){{0,4}}?{_BREAK}{_POSTCODE}(?:(?:(?<=\d) | (?=\w\w\w)){_PLACE})?(?:, {_PLACE})?"
THEN_PLACES = rf"(?:\.?, {_PLACE}){{0,3}}"
_SIGN_OFF = r"(?:Thank|Regards|Best|Kind|Sincerely|Cheers|Yours|Dear|Hi\b|Hello|I\b)"
AFTER_A_UNIT = (
    rf"(?: (?!{_SIGN_OFF}){_PLACE})?{THEN_PLACES}(?:\r?\n ?(?!{_SIGN_OFF}){_PLACE}(?=[.?]?(?:\r?\n|$))){{0,2}}"
)

# Streets that are known by their type.
ENGLISH = rf"{_UNIT_FIRST}{_HOUSE},? ((?:(?:{_WORD_OR_SHORT}|{_ORDINAL}) ){{1,5}}{_WORD})"
LOWER_CASE = (
    rf"{_HOUSE} (?:(?!(?:{streets.NOT_STREET_NAMES}) )(?:[A-Za-z]++|{_ORDINAL}) ){{1,3}}(?:{streets.PLAIN_TYPES})\b"
)
TYPE_IN_LOWER_CASE = rf"{_UNIT_FIRST}{_HOUSE} {_WORD} ([a-z]{{3,10}})(?=[,\r\n])"
AFTER_UNIT = rf"\b{_UNIT}{_BREAK}{_WORD} ([^\W\d]+)"
TYPE_FIRST = (
    # 12 rue de la Paix
    rf"{_HOUSE},? (?i:{streets.TYPES_FIRST}) {_PARTICLES}[^\W\d][\w'’-]*+(?: {_NAME})?(?: {_NUMBER})?"
    # Via Roma, 10
    rf"|(?<!\w)(?:{_HOUSE} )?(?:{streets.TYPES_FIRST_AS_WRITTEN}) {_NAME},? "
    rf"(?:(?i:n[º°or]?\.?) ?)?(?!\d{{5}}){_NO_YEAR}{_NUMBER}"
)
TYPE_LAST = (
    # Berliner Str. 5
    rf"(?<![\w-])(?:{_HOUSE} )?(?:(?:{_WORD} |{CAPITAL}[\w-]{{1,40}}-)(?:Straße|Strasse|Str|Weg|Gasse|Platz|Allee|Ring)"
    # Storgatan 7
    rf"|{CAPITAL}[\w-]{{1,40}}?(?i:{streets.ENDINGS})"
    # Váci utca 3
    rf"|{_WORD} (?:{streets.TYPES_LAST}))\.? (?:No[:.] ?)?{_NUMBER}"
)
NUMBER_LAST = (
    rf"(?<!\w)(?:{_HOUSE} )?(?:{_WORD} ){{1,2}}(?:Street|Road|Avenue|Boulevard|Lane),? "
    rf"{_NO_YEAR}\d{{1,4}}(?=, |\.?$|\.?\n)"
)
BOX = (
    r"\b(?i:P\.? ?O\.? ?Box|Post Office Box|Postfach|Postbus|Postboks|Apartado|(?:PSC|Unit) \d{1,5},? Box) #?\d{1,6}\b"
    r"|\bUS(?:NS|NV|S|CGC) \w+(?=\s+FPO)"
)

# Any name with a number, known by what stands around it.
ANY_STREET = (
    rf"{_UNIT_FIRST}(?:{_HOUSE},? {_NAME}(?: [a-z]{{1,8}}\.?(?= \d))?(?:,? {_NUMBER})?"
    rf"|(?<!\w){_NAME}(?: [a-z]{{1,8}}\.)?,? {_NUMBER})"
)
BEFORE_UNIT = rf"({ANY_STREET}\.?{_BREAK}{_UNIT})"
BEFORE_STATE = (
    rf"(?:{_HOUSE}|\bOne),? (?=[A-Z\d])(?:[\w.'’#-]++,?(?: |\r?\n)){{1,8}}?(?=(?:{streets.STATES}),? \d{{5}}\b)"
)
BEFORE_POSTCODE = (
    rf"({ANY_STREET})(?:(?:, |\r?\n){_NO_YEAR}(?:\d{{4,5}}|\d\d-\d{{3}}) {CAPITAL}[^\W\d]"
    rf"|(?:{_BREAK}{_PLACE}){{1,3}}?{_BREAK}(?:{_LETTERED_POSTCODE}|(?:{streets.AUSTRALIAN_STATES}),? \d{{4}}))"
)

# Chinese has no spaces, so an address starts after the last word that only a sentence would hold.
_HAN = "(?:(?![是在的为于址我了到住寄至])[一-鿿])"
CHINESE_HOUSE_NUMBER = r"[路街道巷同弄][甲乙东西南北]?\d{1,5}[号號]"
CHINESE = (
    rf"(?:{_HAN}{{2,3}}(?:省|自治区))?(?:{_HAN}{{2,3}}市)?(?:{_HAN}{{1,7}}[区县镇]){{0,2}}"
    rf"{_HAN}{{1,7}}(?:路|街|大道|巷|胡同|弄)[甲乙东西南北]?\d{{1,5}}[号號]"
    rf"(?:[院楼]|{_HAN}{{0,6}}?[A-Z\d]{{1,5}}(?:号楼|单元|[号栋幢座楼层室])){{0,5}}+"
)

RUSSIAN_TYPE = r"(?:[Уу]л\.|[Уу]лиц[аеы]|[Вв]ул\.|[Пп]роспект|пр-т|[Пп]ереулок|пер\.|[Бб]ульвар|шоссе|наб\.)"
RUSSIAN = (
    rf"\b(?:{RUSSIAN_TYPE} ?{_NAME}|{_WORD} {RUSSIAN_TYPE}),? (?:д\. ?|дом )?{_NUMBER}[а-я]?"
    r"(?:,? (?:корп|к|стр|кв|оф)\. ?\d{1,4}){0,3}"
)
JAPANESE_BLOCK = r"丁目|[市区町][一-鿿]{1,6}\d{1,2}-\d"
JAPANESE = r"[一-鿿]{2,16}(?:\d{0,2}丁目\d{1,3}(?:番地?|-)?(?:\d{1,3}号?)?|\d{1,2}-\d{1,3}(?:-\d{1,4})?)"
KOREAN_DISTRICT = r"[시군구] [가-힣\d]{1,12}[로길] ?\d"
KOREAN = (
    r"(?:[가-힣]{1,8}[도시군구] ){1,3}[가-힣\d]{1,12}[로길] ?\d{1,4}(?:길 \d{1,4})?(?:-\d{1,3})?"
    r"(?:,? \d{1,4}[동층호]){0,2}"
)
# What gives an address away in each script that the prefilter cannot see, and the address around it.
IN_OTHER_SCRIPTS = {
    CHINESE_HOUSE_NUMBER: CHINESE,
    RUSSIAN_TYPE: RUSSIAN,
    JAPANESE_BLOCK: JAPANESE,
    KOREAN_DISTRICT: KOREAN,
}
