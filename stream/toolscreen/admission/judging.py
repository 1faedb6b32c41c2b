"""Applies one consumer's rules to what the detectors found."""

import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from toolscreen.admission.audience import Terms
from toolscreen.admission.places import is_plain_key
from toolscreen.admission.scanner import Scanned
from toolscreen_detectors.document import Document, Field
from toolscreen_detectors.protocol import Hit
from toolscreen_schemas.records import Action
from toolscreen_schemas.rules import INJECTION_THRESHOLDS, Rules


class Judged(NamedTuple):
    """The part of a hit that lies in one field. `start` and `end` are offsets in the document's text."""

    start: int
    end: int
    field: Field
    hit: Hit
    detector: int
    action: Action


def judge(scan: Scanned, terms: Terms, content: Any) -> list[Judged]:
    """What the rules do not care about is left out. What is exempt or approved stays, with the action `allow`."""
    document, judged = scan.document, []
    approved: dict[int, bool] = {}
    all_approved = bool(scan.hits and terms.approved) and isinstance(content, str) and _is_approved(content, terms)
    for detector, hit in scan.hits:
        if hit.kind not in terms.kinds or not counts(hit, terms.rules):
            continue
        action = terms.rules.action(hit.kind)
        for field, start, end in _parts(hit, document):
            if terms.approved and field.piece not in approved:
                approved[field.piece] = all_approved or _is_approved(document.text[field.start : field.end], terms)
            excused = approved.get(field.piece) or document.text[start:end] in terms.exempt
            judged.append(Judged(start, end, field, hit, detector, "allow" if excused else action))
    return judged


def counts(hit: Hit, rules: Rules) -> bool:
    if hit.kind == "injection":
        return hit.score >= INJECTION_THRESHOLDS[rules.injection.sensitivity]
    if hit.kind == "harm":
        threshold: int = getattr(rules.harm.thresholds, hit.category)
        return rules.harm.on_scale(hit.severity or 0) >= threshold
    if hit.kind == "pii":
        names = rules.pii.names
        wanted = hit.category != "PERSON" or names == "all" or (names == "linked" and hit.linked)
        return wanted and hit.category not in rules.pii.allow
    return True


def _parts(hit: Hit, document: Document) -> Iterator[tuple[Field, int, int]]:
    fields = list(document.fields_in(hit.start, hit.end))
    if not fields:  # it lies between two fields, and must still count
        field = document.field_at(hit.start)
        yield field, field.start, field.end
    for field, following in zip(fields, [*fields[1:], None], strict=False):
        # A model's window takes in the keys between values; those are the result's shape, not its message.
        labels_the_next = field.is_key and following and following.piece == field.piece + 1 and not following.is_key
        if (
            hit.kind in ("injection", "harm")
            and labels_the_next
            and is_plain_key(document.text[field.start : field.end])
        ):
            continue
        if document.layout and not document.layout.is_quoted(field.piece):
            yield field, field.start, field.end  # half a number would be another number
        else:
            yield field, max(hit.start, field.start), min(hit.end, field.end)


def _is_approved(text: str, terms: Terms) -> bool:
    return hashlib.sha256(text.encode()).hexdigest() in terms.approved
