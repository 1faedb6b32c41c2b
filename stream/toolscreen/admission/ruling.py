"""The decision about one result for one consumer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Final

from toolscreen.admission.audience import Terms
from toolscreen.admission.incoming import SecondLook
from toolscreen.admission.judging import Judged, judge
from toolscreen.admission.places import Places
from toolscreen.admission.redaction import Copy, redact
from toolscreen.admission.scanner import Scanned, Scanner
from toolscreen_detectors.disguises import View
from toolscreen_schemas.placeholders import PLACEHOLDER, placeholder_around
from toolscreen_schemas.records import Action, Finding, Mode, Outcome, Scan

_STRICTNESS: Final[dict[Action, int]] = {"block": 0, "redact": 1, "flag": 2, "allow": 3}
_MESSAGES: Final = ("injection", "harm", "blocklist")  # what a release lets through as it is


@dataclass(slots=True)
class Ruling:
    """Made in steps: `decide`, `redact` if anything is to be replaced, then `confirm` with a scan of the copy."""

    terms: Terms
    mode: Mode
    scanner: Scanner
    scanned: Scanned
    content: Any
    scan: Scan = "complete"
    judged: list[Judged] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)  # reasons to withhold that are not findings
    copy: Copy | None = None
    max_redacted: float = 1
    _places: Places | None = None
    _second_look: SecondLook | None = None

    def decide(self, second_look: SecondLook | None) -> None:
        if not self.scanner.finished(self.scanned, self.terms.kinds):
            self._incomplete()
        elif not self.terms.kinds & self.scanner.covered:
            self.scan = "skipped"
        if not self.scanned.hits:
            return
        self.judged = judge(self.scanned, self.terms, self.content)
        if second_look:
            self._second_look = second_look
            self.judged = list(map(self._waived, self.judged))
        if not (second_look and second_look.waives_max_redacted):
            self.max_redacted = self.terms.max_redacted

    def redact(self, placeholder: Callable[[str, str], str]) -> None:
        targets = [judged for judged in self.judged if judged.action in ("redact", "block")]
        if not targets or self.obstacles or self.terms.refusals or (self._blocked and self.mode != "monitor"):
            return
        try:
            copy = redact(self.content, self.scanned.document, self.places, targets, placeholder)
        except ValueError:
            self.obstacles.append("redaction_incomplete")
            return
        if copy.share > self.max_redacted:
            self.obstacles.append("too_much_redacted")
        else:
            self.copy = copy

    def confirm(self, copy: Copy, again: Scanned) -> None:
        """What is delivered is the copy, so the copy must pass."""
        if not self.scanner.finished(again, self.terms.kinds):
            self._incomplete()
            return
        # An operator's pattern or blocklist may well match the category in a placeholder.
        text, ours = again.document.text, {redaction.placeholder for redaction in copy.redactions}
        left = [
            judged
            for judged in judge(again, self.terms, copy.content)
            if judged.action in ("redact", "block") and placeholder_around(text, judged.start, judged.end) not in ours
        ]
        if not left:
            return
        view = View(self.scanned.document.text).edited(copy.edits)
        traced = view if view.text == text else None  # mending a media block moves the text after it
        left = self._unwaived(left, text, traced)
        if left and traced:
            self._list_in_original(left, traced)
            left = self._unwaived(left, text, traced)
        if left:
            self.obstacles.append("redaction_incomplete")

    @property
    def would_be(self) -> Outcome:
        if self.terms.refusals or self.obstacles or self._blocked:
            return "withheld"
        return "redacted" if self.copy else "admitted"

    @property
    def outcome(self) -> Outcome:
        if self.terms.refusals:  # who may read what holds in every mode
            return "withheld"
        if self.mode == "observe":
            return "admitted"
        return "redacted" if self.mode == "monitor" and self.copy and not self.obstacles else self.would_be

    @property
    def reasons(self) -> list[str]:
        found = sorted({(_STRICTNESS[j.action], j.hit.kind) for j in self.judged if j.action != "allow"})
        return list(dict.fromkeys([*self.terms.refusals, *self.obstacles, *(kind for _, kind in found)]))

    def findings(self, most: int) -> list[Finding]:
        strictest_first = sorted(self.judged, key=lambda judged: (_STRICTNESS[judged.action], judged.start))
        return [self._finding(judged) for judged in strictest_first[:most]]

    @property
    def places(self) -> Places:
        if self._places is None:
            document, finished = self.scanned.document, self.scan == "complete"
            tainted = {
                field.piece
                for _, hit in (self.scanned.hits if document.layout else ())
                if hit.kind not in ("injection", "harm")
                for field in document.fields_in(hit.start, hit.end)
            } | {judged.field.piece for judged in self.judged}
            self._places = Places(
                document,
                from_string=isinstance(self.content, str),
                may_name=lambda key: finished and key not in tainted,
            )
        return self._places

    @property
    def _blocked(self) -> bool:
        return any(judged.action == "block" for judged in self.judged)

    def _incomplete(self) -> None:
        self.scan = "incomplete"
        self.obstacles.append("scan_incomplete")

    def _waived(self, judged: Judged) -> Judged:
        if judged.action != "block" or not (self._second_look and self._second_look.waives(self._finding(judged))):
            return judged
        return judged._replace(action="flag" if judged.hit.kind in _MESSAGES else "redact")

    def _list_in_original(self, left: list[Judged], traced: View) -> None:
        """A model may object to the copy alone. A reviewer needs a finding in the original to see, and to waive."""
        hits = set()
        for found in left:
            if found.hit.kind in _MESSAGES:
                start, end = traced.origin(found.hit.start, found.hit.end)
                hits.add((found.detector, found.hit._replace(start=start, end=end)))
        added = judge(Scanned(self.scanned.document, sorted(hits)), self.terms, self.content)
        self.judged, self._places = self.judged + added, None  # a key may be among them, and must leave the paths
        self.judged = list(map(self._waived, self.judged))

    def _unwaived(self, left: list[Judged], text: str, traced: View | None) -> list[Judged]:
        """Those of the copy's findings that no reviewer waived in the original."""
        original, kinds = self.scanned.document.text, {judged.hit.kind for judged in left}
        waived = [judged for judged in self.judged if judged.action == "flag" and judged.hit.kind in kinds]

        def repeats(found: Judged, seen: Judged) -> bool:
            if found.hit.kind != seen.hit.kind:
                return False
            if not traced:
                stretches = PLACEHOLDER.split(text[found.start : found.end])[::2]
                return all(stretch in original[seen.start : seen.end] for stretch in stretches)
            start, end = traced.origin(found.hit.start, found.hit.end)  # placeholders shift a model's windows
            return start < seen.end and seen.start < end

        return [found for found in left if not any(repeats(found, seen) for seen in waived)]

    def _finding(self, judged: Judged) -> Finding:
        hit, spot = judged.hit, self.places.spot(judged.field, judged.start, judged.end)
        return Finding(
            kind=hit.kind,
            category=hit.category,
            detector=self.scanner.detectors[judged.detector].name,
            score=round(hit.score, 3) if hit.severity is None else None,
            severity=None if hit.severity is None else self.terms.rules.harm.on_scale(hit.severity),
            path=spot.path,
            start=spot.start,
            end=spot.end,
            in_key=spot.in_key,
            action=judged.action,
        )
