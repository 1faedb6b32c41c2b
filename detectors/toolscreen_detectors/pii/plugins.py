"""The operator's own Presidio recognizers, and Presidio's spaCy engine. These load all of Presidio."""

import os
import pkgutil
import re
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from toolscreen_detectors.pii.rule import PERSON
from toolscreen_detectors.spans import Span

LOWEST_SCORE = 0.4
"""Presidio's weak patterns score less, and count only with one of their context words shortly before."""
CONTEXT_LENGTH = 60


class Recognizers:
    """Each must be given short pieces of text: Presidio's phone matcher gives up silently after 65,535 candidates."""

    def __init__(self, names: Sequence[str]) -> None:
        # Otherwise the e-mail recognizer fetches a list of domains on first use.
        os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")
        from presidio_analyzer import pattern_recognizer

        self._presidio = pattern_recognizer
        self._recognizers = [_built(name) for name in names]

    def find(self, text: str) -> list[Span]:
        spans = []
        for recognizer in self._recognizers:
            started = time.monotonic()
            results = recognizer.analyze(text, recognizer.supported_entities, None) or ()
            if time.monotonic() - started >= self._presidio.REGEX_TIMEOUT_SECONDS:
                raise TimeoutError("a recognizer ran so long that Presidio may have skipped one of its patterns")
            for result in results:
                before = text[max(0, result.start - CONTEXT_LENGTH) : result.start].lower()
                in_context = any(word.lower() in before for word in recognizer.context or ())
                if result.end > result.start and (result.score >= LOWEST_SCORE or in_context):
                    spans.append(Span(result.start, result.end, _category(result.entity_type)))
        return spans


def _built(name: str) -> Any:
    from presidio_analyzer import EntityRecognizer

    try:
        found = pkgutil.resolve_name(name)
        recognizer = found() if callable(found) else found
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise ValueError(f"the recognizer {name} cannot be built: {error}") from error
    if not isinstance(recognizer, EntityRecognizer):
        raise ValueError(f"{name} is not a Presidio recognizer")
    return recognizer


def _category(entity: str) -> str:
    """A form that a placeholder can hold."""
    name = re.sub("[^A-Z0-9]+", "_", entity.upper())
    return (name if name[:1].isalpha() else f"PII_{name}")[:40]


class SpacyNames:
    def __init__(self, model: str) -> None:
        import spacy.util
        from presidio_analyzer.nlp_engine import SpacyNlpEngine

        # Presidio would download it, and a worker must not fetch and run code by itself.
        if not spacy.util.is_package(model) and not Path(model).is_dir():
            raise ValueError(f"the spaCy model {model} is not installed")
        self._engine = SpacyNlpEngine(models=[{"lang_code": "en", "model_name": model}])
        self._engine.load()
        self._lock = threading.Lock()

    def find(self, text: str) -> list[Span]:
        with self._lock:
            entities = self._engine.process_text(text.encode(errors="replace").decode(), "en").entities
        return [Span(entity.start_char, entity.end_char, PERSON) for entity in entities if entity.label_ == PERSON]
