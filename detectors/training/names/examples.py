"""Training text for the name tagger: labelled rows, the teacher's passages, filled frames and text without names."""

import gzip
import json
import random
import re
import string
from collections.abc import Callable, Iterator
from pathlib import Path

from faker import Faker
from name_lists import by_locale, census, towns

from toolscreen_detectors.pii.words import BLANK

Piece = tuple[str, float]
"""A stretch of text, and the chance that it is a name."""

NAMELESS_GENRES = {"code", "manual", "web-html", "web-text", "medical", "recipe", "log", "shell", "llm-doc", "api"}
LOCALES = "en_US en_GB en_IN en_AU en_CA de_DE fr_FR es_ES it_IT nl_NL pt_BR sv_SE pl_PL fi_FI tr_TR cs_CZ"
ROLES = """Customer Client Borrower Lender Tenant Landlord Buyer Seller Employee Employer Patient Agent Applicant
Policyholder Insured Supplier Vendor Contractor Manager Member User Investor Shareholder Guarantor Trustee Licensee
Recipient Sender Owner Holder Beneficiary Sir Madam Colleagues Team Support Advisor Student Witness Consignee"""
BUSINESS_WORDS = """Loan Account Payment Policy Claim Statement Invoice Balance Credit Tax Interest Rate Terms Risk
Agreement Insurance Premium Coverage Mortgage Annual Report Summary Details Information Compliance Audit Financial Plan
Medical Record Treatment Consent Form Notice Governing Law Effective Date Amount Due Total Income Security Identity
Human Resources Billing Shipping Order Services Investment Portfolio Application Review Schedule Confidential"""
EVERYDAY_GIVEN_NAMES = """Will Mark Hope May Grace Bill Rose June April Art Pat Chase Faith Joy Dawn Frank Rich Rob Sue
Max Ray Grant Hunter Drew Amber Ruby Jack Jan Don Guy Page Chip Penny Sandy Wade Dean Lance Miles"""
COMPANY_ENDINGS = "Inc. LLC Ltd Bank Group Partners Insurance Capital Holdings Clinic GmbH Logistics Corp"


class Writer:
    """Makes up names and the capitalised things that are not names."""

    def __init__(self, headings: list[str], keys: list[str]) -> None:
        self.random = random.Random(0)
        Faker.seed(0)
        fakers = [Faker(locale, use_weighting=False) for locale in LOCALES.split()]
        pick = self.random.choice
        self.given = [*by_locale("first_names", "names"), *self._census("male.first"), *self._census("female.first")]
        self.family = [*by_locale("last_names", "surnames"), *self._census("all.last"), *self._census("all.last")]
        self.given += [EVERYDAY_GIVEN_NAMES.split()] * 5
        self.family += [[*(word.title() for word in fakers[0].words(300)), *["Example", "Sample", "Tester"] * 9]]

        def faked(method: str, among: int = len(fakers)) -> Callable[[], str]:
            pool = [getattr(pick(fakers[: pick([2, among])]), method)() for _ in range(3000)]
            return lambda: pick(pool)

        def heading() -> str:
            return pick([pick(headings), " ".join(self.random.sample(BUSINESS_WORDS.split(), pick([1, 2, 2, 3])))])

        company, word, job = faked("company"), faked("word", 2), faked("job", 2)
        made_up_town, real_towns = faked("city"), towns()
        self.names = {"person": self.person, "first": self.first, "last": self.last, "inverted": self.inverted}
        self.others: dict[str, Callable[[], str]] = {
            "company": lambda: pick(
                [company(), f"{pick([self.last(), word().title()])} {pick(COMPANY_ENDINGS.split())}"]
            ),
            "city": lambda: pick([made_up_town(), pick(real_towns), pick(real_towns)]),
            "country": faked("country", 2),
            "state": faked("administrative_unit", 2),
            "street": faked("street_address"),
            "job": lambda: pick([str, str.title])(job()),
            "month": faked("month_name", 2),
            "day": faked("day_of_week", 2),
            "thing": word,
            "product": lambda: pick([pick(headings), f"{word().title()} {word().title()}", word().title()]),
            "heading": heading,
            "role": lambda: pick(ROLES.split()),
            "key": lambda: pick(keys),
            "title": lambda: pick(["Mr.", "Mrs.", "Ms.", "Dr.", "Mr", "Ms", "Miss", "Prof.", "Mx."]),
            "degree": lambda: pick(["MD", "PhD", "Esq.", "CPA", "RN"]),
            "number": lambda: str(self.random.randrange(10 ** pick([1, 2, 4, 7]))),
            "code": lambda: "".join(self.random.choices(string.ascii_uppercase, k=pick([2, 3, 3, 4, 4, 5, 8]))),
            "hidden": lambda: BLANK,
        }

    @staticmethod
    def _census(part: str) -> list[list[str]]:
        names = [name.title() for name in census(part)]
        return [names[:300]] * 6 + [names[:2000]] * 6 + [names] * 4

    def first(self) -> str:
        return self.random.choice(self.random.choice(self.given))

    def last(self) -> str:
        name = self.random.choice(self.random.choice(self.family))
        return f"{name}-{self.last()}" if self.random.random() < 0.04 else name

    def inverted(self) -> str:
        return f"{self.last()}, {self.first()}"

    def person(self) -> str:
        initial = self.first()[0]
        particle = self.random.choice(["de", "van", "van der", "von", "da", "del", "bin", "de la"])
        middle = self.random.choice([""] * 16 + [f"{initial}. "] * 3 + [f"{initial} ", f"{particle} "])
        middle = middle or self.random.choice([""] * 8 + [f"{self.first()} "])
        return f"{self.random.choice([self.first()] * 19 + [initial + '.'])} {middle}{self.last()}"

    def fill(self, frame: str) -> list[Piece]:
        pieces: list[Piece] = []
        parts = re.split(rf"\{{({'|'.join([*self.names, *self.others])})\}}", frame)
        for index, part in enumerate(parts):
            if index % 2 == 0:
                pieces.append((part.replace("\\n", "\n").replace("\\t", "\t").replace("{{", "{").replace("}}", "}"), 0))
                continue
            text = (self.names.get(part) or self.others[part])()
            names_a_thing = part == "last" and re.match(r" [A-Z]", parts[index + 1])
            is_name = part in self.names and not names_a_thing
            pieces.append((text.upper() if self.random.random() < 0.05 else text, float(is_name)))
        return [(text.lower(), name) for text, name in pieces] if self.random.random() < 0.03 else pieces

    def rename(self, pieces: list[Piece]) -> list[Piece]:
        """The same text about other people, some of them already redacted."""

        def other(name: str) -> Piece:
            if self.random.random() < 0.1:
                return BLANK, 0.0
            new = self.person() if " " in name else self.random.choice([self.first, self.last])()
            return new.lower() if name.islower() else new.upper() if name.isupper() else new, 1.0

        return [other(text) if chance > 0.9 else (text, chance) for text, chance in pieces]


def cut(text: str, spans: list[tuple[int, int, float]]) -> list[Piece]:
    pieces, position = [], 0
    for start, end, chance in sorted(spans):
        pieces += [(text[position:start], 0.0), (text[start:end], chance)]
        position = end
    return [*pieces, (text[position:], 0.0)]


def rows(path: Path) -> Iterator[dict]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def taught(path: Path) -> Iterator[list[Piece]]:
    for row in rows(path):
        text, spans = row["content"], []
        for word in re.finditer(r"[^\W\d_]+", text):
            chance = next((chance for start, _, chance in row["pieces"] if start == word.start()), 0.0)
            if spans and min(chance, spans[-1][2]) > 0.9 and text[spans[-1][1] : word.start()] in (" ", "-", "'", ". "):
                spans[-1] = (spans[-1][0], word.end(), chance)
            elif chance:
                spans.append((*word.span(), chance))
        yield cut(text, spans)


def written(pattern: str) -> list[str]:
    paths = sorted(Path(__file__).parent.glob(pattern))
    return [line for path in paths for line in path.read_text(encoding="utf-8").splitlines() if line]


def marked(line: str) -> list[Piece]:
    """Names are marked as ⟦PERSON|name⟧."""
    parts = re.split(r"⟦PERSON\|(.*?)⟧", line.replace("\\n", "\n"))
    return [(part, float(index % 2)) for index, part in enumerate(parts)]


def examples(corpus: Path, teacher_labels: Path) -> list[list[Piece]]:
    common_given = {name.title() for part in ("male.first", "female.first") for name in census(part)}
    nameless, headings, keys = set(), set(), set()
    for row in rows(corpus / "benign" / "train.jsonl.gz"):
        text = row["content"] if isinstance(row["content"], str) else json.dumps(row["content"], ensure_ascii=False)
        keys.update(re.findall(r'"([A-Za-z_]{3,20})":', text))
        if row["genre"] in NAMELESS_GENRES:
            for line in re.findall(r".{10,200}(?:\s|$)", text[:3000]):
                capitalised = re.findall(r"\b[A-Z][a-z]+\b", line)
                if capitalised and common_given.isdisjoint(capitalised) and not re.search("@|[Aa]uthor|Copyr", line):
                    nameless.add(line)
                    headings.update(re.findall(r"\b[A-Z][A-Za-z]{2,}(?: [A-Z][A-Za-z]{2,}){1,2}\b", line))
    writer = Writer(sorted(headings), sorted(keys))
    labelled = [
        cut(row["content"], [(start, end, 1.0) for start, end, label in row["spans"] if label == "PERSON"])
        for row in rows(corpus / "pii" / "train.jsonl.gz")
    ]
    labelled += taught(teacher_labels)
    with_names = [pieces for pieces in labelled if any(chance > 0.9 for _, chance in pieces)]
    documents = list(map(marked, written("written/*.txt")))
    return [
        *labelled * 2,
        *(writer.rename(pieces) for pieces in with_names * 2),
        *documents * 3,
        *(writer.rename(pieces) for pieces in documents * 8),
        *(writer.fill(frame) for frame in written("frames/*.txt") * 24),
        *([(line, 0.0)] for line in writer.random.sample(sorted(nameless), 14_000)),
    ]
