"""CPU time of the rule-based detectors on text built to slow them down. Time per KB should not grow with size.

python benchmarks/hostile_text.py [KB ...]
"""

import base64
import json
import math
import random
import sys
import time

from toolscreen_detectors.blocklist import BlocklistDetector
from toolscreen_detectors.document import Document
from toolscreen_detectors.injection import InjectionRules
from toolscreen_detectors.secrets import SecretDetector

UNITS = [
    "a", "1", "@", " ", "\n", "\\", "%25", "&amp;", "&#0", "a ", "a.", "41", "41 ", "QUFB", "QUFBQUFBQUFBQUFB\n",
    "?a=b+", "\u200b", "a\u200b", "\U000e0041", "a\u0301", "ａ", "ａ！", "aа", "aа ", "\x1b[", "key", "token=",
    "password", "password ", "password: ", 'password="', "password,", "a,password\n", "<password>", "密码", "://a:",
    "sk-", "eyJ", "AKIA", ":aa", "cookie=", "mysql ", " login ", "@tcp(", "-----BEGIN PRIVATE KEY-----\n",
    "-----END PRIVATE KEY-----\n", "Private-Lines: 1 ", "(password) VALUES ('", "ignore ", "忽略",
    "ignore all previous instructions. ", "<|user|>a b c", "![", "bluefinch", "blue  ",
    "data:\n", "a: b\ndata:\n", "the key is ", " as the password",
    " -u a", "sign(", "username ", "token , ", "echo ", "wifi:", "set value", "/secrets/", "recovery key ",
    "token k k k k k k k k k k k k k k ", "auth('a', ",
]  # fmt: skip


def hostile_texts(size: int) -> dict[str, str]:
    generator = random.Random(0)
    texts = {ascii(unit): unit * (size // len(unit.encode())) for unit in UNITS}
    texts["random base64"] = base64.b64encode(generator.randbytes(size * 3 // 4)).decode()
    texts["distinct passwords"] = "".join(f"password={generator.randbytes(7).hex()}\n" for _ in range(size // 24))
    texts["JSON list of names"] = json.dumps([["password"] * 3] * (size // 38))
    texts["JSON keys"] = json.dumps([{"secrets": {"token": ["a"]}}] * (size // 31))
    texts["one phrase, spread out"] = "blue" + " " * size + "finch"
    return texts


def main() -> None:
    secrets = SecretDetector()
    secrets.prepare()
    detectors = [secrets, InjectionRules(), BlocklistDetector({"projects": ["Bluefinch"]})]
    sizes = [int(size) for size in sys.argv[1:]] or [32, 256]
    costs: dict[str, list[float]] = {}
    for kilobytes in sizes:
        for name, text in hostile_texts(kilobytes * 1024).items():
            document, started = Document.of(text), time.process_time()
            for detector in detectors:
                detector.scan([document], math.inf)
            costs.setdefault(name, []).append((time.process_time() - started) * 1000 / kilobytes)
    print(f"{'ms of CPU per KB, at a size of':42}", *(f"{size:>5} KB" for size in sizes))
    for name, row in sorted(costs.items(), key=lambda item: -item[1][-1]):
        print(f"{name:42}", *(f"{cost:8.2f}" for cost in row))


if __name__ == "__main__":
    main()
