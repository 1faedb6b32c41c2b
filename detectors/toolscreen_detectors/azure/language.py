"""Azure Language's search for personal data."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

from toolscreen_detectors.azure.excerpts import DOCUMENTS_PER_REQUEST, Excerpt, batches, excerpts
from toolscreen_detectors.azure.service import AzureError, Service
from toolscreen_detectors.document import Document
from toolscreen_detectors.protocol import Hit
from toolscreen_schemas.azure_settings import LanguageSettings

API_VERSION: Final = "2023-04-01"
LIMIT: Final = 5_120
OVERLAP: Final = 500

# The names that the local detector uses, so that one `allow` list fits both. Others are Azure's, in capitals.
_CATEGORIES: Final = {
    "Email": "EMAIL_ADDRESS",
    "Address": "STREET_ADDRESS",
    "CreditCardNumber": "CREDIT_CARD",
    "InternationalBankingAccountNumber": "IBAN_CODE",
    "USSocialSecurityNumber": "US_SSN",
    "USBankAccountNumber": "BANK_ACCOUNT",
    "USDriversLicenseNumber": "DRIVER_LICENSE",
    "USUKPassportNumber": "PASSPORT",
    "UKNationalInsuranceNumber": "UK_NINO",
    "CNResidentIdentityCardNumber": "CN_RESIDENT_ID",
}
# Azure reports these too. Removing every date, job title and link would ruin a result and protect nobody.
_NOT_PERSONAL: Final = frozenset({"Age", "Date", "DateTime", "Organization", "PersonType", "Quantity", "URL"})
_CREDENTIALS: Final = ("Azure", "SQLServer")
_WORD_BREAK: Final = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_NAME_LABEL: Final = re.compile(r"(?i)(first|last|full|given|family|middle|sur|customer|patient)[ _-]?name: *\Z")


class _Entity(Struct, rename="camel"):
    text: Annotated[str, Meta(min_length=1)]
    category: Annotated[str, Meta(pattern=r"\A[A-Za-z][A-Za-z0-9_]*\Z")]
    offset: Annotated[int, Meta(ge=0)]
    length: int
    confidence_score: float


class _Warning(Struct):
    code: str


class _Analysis(Struct):
    id: str
    entities: list[_Entity]
    warnings: list[_Warning]


class _Results(Struct):
    documents: list[_Analysis]
    errors: list[Any]


class _Reply(Struct):
    kind: Literal["PiiEntityRecognitionResults"]
    results: _Results


class LanguagePii:
    name = "azure-language-pii"
    version = API_VERSION
    covers = frozenset({"pii"})

    def __init__(self, service: Service, settings: LanguageSettings) -> None:
        self._service = service
        self._settings = settings

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        requests = batches(excerpts(documents, LIMIT, OVERLAP), DOCUMENTS_PER_REQUEST * LIMIT)
        path = f"/language/:analyze-text?api-version={API_VERSION}"
        replies = self._service.post_all(path, [self._body(parts) for parts in requests], _Reply, deadline)
        # What lies in an overlap is found twice.
        found: list[dict[tuple[int, int, str], Hit]] = [{} for _ in documents]
        for parts, reply in zip(requests, replies, strict=True):
            for part, entity in _entities(parts, reply.results):
                if entity.confidence_score >= self._settings.min_confidence and entity.category not in _NOT_PERSONAL:
                    hit = _hit(entity, *part.origin(documents, entity.offset, entity.offset + entity.length))
                    found[part.document][hit.start, hit.end, hit.category] = hit
        return [_with_links(list(hits.values()), document) for hits, document in zip(found, documents, strict=True)]

    def _body(self, parts: Sequence[Excerpt]) -> dict[str, Any]:
        language = self._settings.language
        inputs = [{"id": str(number), "language": language, "text": part.text} for number, part in enumerate(parts)]
        return {
            "kind": "PiiEntityRecognition",
            "analysisInput": {"documents": inputs},
            # Unless told so, the service counts in graphemes and may keep the text for 48 hours.
            "parameters": {"stringIndexType": "UnicodeCodePoint", "loggingOptOut": True},
        }


def _entities(parts: Sequence[Excerpt], results: _Results) -> Iterator[tuple[Excerpt, _Entity]]:
    if results.errors:
        raise AzureError("the service refused a document")
    if sorted(analysis.id for analysis in results.documents) != [str(number) for number in range(len(parts))]:
        raise AzureError("the reply does not have one analysis for each document")
    for analysis in results.documents:
        if any(warning.code == "DocumentTruncated" for warning in analysis.warnings):
            raise AzureError("the service read only part of a document")
        part = parts[int(analysis.id)]
        for entity in analysis.entities:
            if entity.length != len(entity.text) or not part.text.startswith(entity.text, entity.offset):
                raise AzureError("an entity is not where the reply says")
            yield part, entity


def _hit(entity: _Entity, start: int, end: int) -> Hit:
    category = _CATEGORIES.get(entity.category) or _WORD_BREAK.sub("_", entity.category).upper()[:40]
    kind: Literal["secret", "pii"] = "secret" if entity.category.startswith(_CREDENTIALS) else "pii"
    return Hit(kind, category, start, end, entity.confidence_score)


def _with_links(hits: list[Hit], document: Document) -> list[Hit]:
    """A name belongs to a private record when other personal data is there too, or its label says whose it is."""
    if any(hit.kind == "pii" and hit.category not in ("PERSON", "IP_ADDRESS") for hit in hits):
        return hits
    return [
        hit._replace(linked=bool(_NAME_LABEL.search(document.text, max(hit.start - 30, 0), hit.start)))
        if hit.category == "PERSON"
        else hit
        for hit in hits
    ]
