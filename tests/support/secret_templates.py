"""Fills model-written templates. «kind:length» stands for a random value, and ⟦ ⟧ enclose a credential."""

import json
import random
import re
import string
import uuid

from support.secret_cases import ALNUM, URL_SAFE, WORDS, Case

ALPHABETS = {
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
    "alnum": ALNUM,
    "ALNUM": string.ascii_uppercase + string.digits,
    "lower": string.ascii_lowercase + string.digits,
    "digits": string.digits,
    "b64": ALNUM + "+/",
    "b64url": URL_SAFE,
}


def _value(kind, length, chance):
    if kind == "uuid":
        return str(uuid.UUID(int=chance.getrandbits(128), version=4))
    if kind == "human":
        words = "".join(chance.choice([word, word.title()]) for word in chance.sample(WORDS, chance.randint(1, 2)))
        number = chance.choice([chance.randint(1, 99), chance.randint(1970, 2026)])
        return f"{words}{number}{chance.choice(['', '', '!', '#'])}"
    if kind == "password":
        characters = chance.choices(ALNUM, k=chance.randint(10, 18))
        for symbol in chance.choices("!#$%*^-_+", k=2):
            characters.insert(chance.randrange(1, len(characters)), symbol)
        return "".join(characters)
    return "".join(chance.choices(ALPHABETS[kind], k=int(length)))


def filled(path, seed):
    """Where a template has several credentials, the case is about the longest."""
    chance = random.Random(seed)
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        text = re.sub(r"«(uuid|human|password|\w+(?=:\d)):?(\d*)»", lambda s: _value(*s.groups(), chance), row["text"])
        secret = max(re.findall(r"(?s)⟦(.*?)⟧", text), key=len, default=None)
        yield Case("written credentials" if secret else "written look-alikes", re.sub("[⟦⟧]", "", text), secret)
