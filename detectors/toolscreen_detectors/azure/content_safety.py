"""Azure AI Content Safety: Prompt Shields, harm and blocklists. It gives no offsets, so a hit is a whole excerpt."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Final

from msgspec import Meta, Struct

from toolscreen_detectors.azure.excerpts import batches, excerpts
from toolscreen_detectors.azure.service import AzureError, Service
from toolscreen_detectors.document import Document
from toolscreen_detectors.protocol import Hit
from toolscreen_schemas.azure_settings import ContentSafetySettings
from toolscreen_schemas.rules import HARM_CATEGORIES

API_VERSION: Final = "2024-09-01"
LIMIT: Final = 10_000
OVERLAP: Final = 1_000


# The contract marks most of these fields optional. A reply without one has not answered, so here they are required.
class _Verdict(Struct, rename="camel"):
    attack_detected: bool


class _ShieldReply(Struct, rename="camel"):
    documents_analysis: list[_Verdict]


class _Rating(Struct):
    category: str
    severity: Annotated[int, Meta(ge=0, le=7)]


class _Match(Struct, rename="camel"):
    blocklist_name: str


class _AnalysisReply(Struct, rename="camel"):
    categories_analysis: list[_Rating]
    blocklists_match: list[_Match] | None = None


class PromptShields:
    """A tool result is sent as a document, never as the user's prompt."""

    name = "azure-prompt-shields"
    version = API_VERSION
    covers = frozenset({"injection"})

    def __init__(self, service: Service) -> None:
        self._service = service

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        requests = batches(excerpts(documents, LIMIT, OVERLAP), LIMIT)
        bodies = [{"documents": [part.text for part in parts]} for parts in requests]
        path = f"/contentsafety/text:shieldPrompt?api-version={API_VERSION}"
        hits: list[list[Hit]] = [[] for _ in documents]
        for parts, reply in zip(requests, self._service.post_all(path, bodies, _ShieldReply, deadline), strict=True):
            if len(reply.documents_analysis) != len(parts):
                raise AzureError("the reply does not have one verdict for each document")
            for part, verdict in zip(parts, reply.documents_analysis, strict=True):
                if verdict.attack_detected:
                    hits[part.document].append(Hit("injection", "DOCUMENT_ATTACK", *part.origin(documents)))
        return hits


class TextAnalysis:
    name = "azure-text-analysis"
    version = API_VERSION

    def __init__(self, service: Service, settings: ContentSafetySettings) -> None:
        self._service = service
        self._categories = HARM_CATEGORIES if settings.harm else ()
        self._blocklists = settings.blocklists
        self.covers: frozenset[str] = frozenset(self._categories) | ({"blocklist"} if self._blocklists else set())

    def scan(self, documents: Sequence[Document], deadline: float) -> list[list[Hit]]:
        # Always eight levels: each consumer's rule maps them to its own scale, and a result is scanned once.
        options = {"categories": HARM_CATEGORIES, "outputType": "EightSeverityLevels", "haltOnBlocklistHit": False}
        if self._blocklists:
            options["blocklistNames"] = self._blocklists
        parts = excerpts(documents, LIMIT, OVERLAP)
        bodies = [{"text": part.text, **options} for part in parts]
        path = f"/contentsafety/text:analyze?api-version={API_VERSION}"
        hits: list[list[Hit]] = [[] for _ in documents]
        for part, reply in zip(parts, self._service.post_all(path, bodies, _AnalysisReply, deadline), strict=True):
            hits[part.document] += self._hits(reply, *part.origin(documents))
        return hits

    def _hits(self, reply: _AnalysisReply, start: int, end: int) -> Iterator[Hit]:
        for category in self._categories:
            severities = [rating.severity for rating in reply.categories_analysis if rating.category == category]
            if not severities:
                raise AzureError(f"the reply does not rate {category}")
            if severity := max(severities):
                yield Hit("harm", category, start, end, severity=severity)
        if self._blocklists and reply.blocklists_match is None:
            raise AzureError("the reply says nothing of the blocklists")
        for name in sorted({match.blocklist_name for match in reply.blocklists_match or ()}):
            if name not in self._blocklists:
                raise AzureError("the reply names a blocklist that was not asked for")
            yield Hit("blocklist", name, start, end)
