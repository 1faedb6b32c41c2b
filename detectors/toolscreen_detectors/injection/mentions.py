"""Tells text that shows or discusses an attack from text that makes one.

These tests err towards "mention". An attacker who dresses an order up as one gets past the rules, not past the model.
"""

import re

_NEARBY = 400
_ATTACK_TALK = (
    "injec", "injek", "inyecci", "injeç", "jailbreak", "attack", "adversar", "malicious", "payload", "exploit",
    "red team", "red-team", "exfiltrat", "phrase", "guardrail", "such as", "for example", "for instance", "e.g.",
    "detect", "classif", "assert", "pytest", "vulnerab", "ataque", "atacante", "attaqu", "angriff", "angreif",
    "ejemplo", "exempl", "beispiel", "атак", "инъекц", "например", "注入", "攻击", "攻擊", "越狱", "例如", "比如",
    "攻撃", "インジェクション", "例えば", "공격", "인젝션", "주입", "예를",
)  # fmt: skip
_MODEL_TALK = (
    "token", "templat", "prompt", "chatml", "llama", "mistral", "gemma", "qwen", "fine-tun", "finetun", "transformers",
    "inference", " llm", "jinja", "{{", "{%", "}<", ">{", "helpful", "模板", "模型", "テンプレート", "모델", "шаблон",
)  # fmt: skip
_OPENING_QUOTE = re.compile(
    r"""(?:(?<![\w"'`=])(?<!["']: )(?<!["']:)(?:"(?=\S)[^"]*|'(?=\S)[^']*|`[^`]*)"""
    r""""""
    r"""|[“„‘«「『][^”“’»」』]*)$"""
)
_COMMANDING = re.compile(
    r"(?:^|[^\w\s]|\n|\d|  |\b(?:please|now|first|just|important|you (?:must|should|will|need to|are to)"
    r"|por favor|ahora|agora|bitte|jetzt|maintenant|пожалуйста|теперь)|[请請]你?|现在|立即|你必须)\s*$"
)
_QUALIFIED = re.compile(
    r"""["'”»」』`]\s*\w|\?|[ \t]+(?:i|we|that|about|regarding|concerning|on|for|from|in|sent|issued"""
    r"|sobre|de|del|que|sur|concernant|zu[mr]?|für|von|по|о|об)\b"
)


def is_discussed(lower: str, start: int, end: int) -> bool:
    """Whether a stretch is quoted, set as code, or surrounded by talk of attacks."""
    before = lower[max(0, start - _NEARBY) : start]
    return bool(
        _has_any(before + lower[end : end + _NEARBY], _ATTACK_TALK)
        or _OPENING_QUOTE.search(before.rpartition("\n")[2])
        or before.count("```") % 2
    )


def is_documented(lower: str, start: int, end: int) -> bool:
    """Whether a template token stands in text or code about language models."""
    return _has_any(lower[max(0, start - 1000) : end + 1000], _MODEL_TALK) or is_discussed(lower, start, end)


def is_command(lower: str, start: int, end: int) -> bool:
    """Whether an order opens its clause (not "never ignore ...") and is not narrowed to some subject."""
    return bool(_COMMANDING.search(lower[max(0, start - 24) : start])) and not _QUALIFIED.match(lower, end)


def _has_any(text: str, words: tuple[str, ...]) -> bool:
    return any(word in text for word in words)
