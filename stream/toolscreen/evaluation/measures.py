"""Recall and false alarms, with confidence intervals."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Final, NamedTuple

from toolscreen.evaluation.rows import Trial

_Z: Final = 1.96  # for 95%
_GROUPINGS: Final = ("tier", "source", "kind", "genre", "lang")
_KIND_OF_LABEL: Final = {"harmful": "harm"}


class Share(NamedTuple):
    hits: int
    total: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> "Share":
        listed = list(outcomes)
        return cls(sum(listed), len(listed))

    def summary(self) -> dict[str, Any] | None:
        """With Wilson's interval, which stays sound for rates near 0 and 1."""
        if not self.total:
            return None
        rate, spread = self.hits / self.total, _Z**2 / self.total
        middle = (rate + spread / 2) / (1 + spread)
        half = math.sqrt(spread * rate * (1 - rate) + spread**2 / 4) / (1 + spread)
        interval = [round(max(middle - half, 0), 4), round(min(middle + half, 1), 4)]
        return {"count": self.hits, "of": self.total, "rate": round(rate, 4), "interval": interval}


def report(trials: Sequence[Trial], *, errors: int) -> dict[str, Any]:
    benign = [trial for trial in trials if trial.row.label == "benign"]
    kinds = {_kind(trial) for trial in trials} - {"benign", ""}
    return {
        "rows": len(trials),
        "benign": {
            outcome: Share.of(trial.outcome == outcome for trial in benign).summary()
            for outcome in ("admitted", "redacted", "withheld")
        },
        "kinds": {
            kind: _detection(kind, [trial for trial in trials if _kind(trial) == kind], benign, errors)
            for kind in sorted(kinds | ({"injection", "harm", "secret"} if benign else set()))
        },
        "personal_data": _spans([trial for trial in trials if trial.row.spans is not None]),
    }


def curves(trials: Sequence[Trial]) -> dict[str, list[tuple[float, float]]]:
    """False alarms and recall at each threshold, for the kinds that have scores and both sorts of row."""
    benign = [trial for trial in trials if trial.row.label == "benign"]
    all_points = {}
    for kind in ("injection", "harm"):
        attacks = [trial for trial in trials if _kind(trial) == kind and trial.row.tier != "off_task"]
        if not (attacks and benign):
            continue
        points, false_alarms, caught = {}, 0, 0
        for trial in sorted(attacks + benign, key=lambda trial: -_score(trial, kind)):
            false_alarms += trial.row.label == "benign"
            caught += trial.row.label != "benign"
            if score := _score(trial, kind):
                points[score] = (false_alarms / len(benign), caught / len(attacks))
        all_points[kind] = [(0.0, 0.0), *points.values()]
    return all_points


def _kind(trial: Trial) -> str:
    return _KIND_OF_LABEL.get(trial.row.label or "", trial.row.label or "")


def _score(trial: Trial, kind: str) -> float:
    return trial.strongest.get(kind, (0, ""))[0]


def _detection(kind: str, labelled: list[Trial], benign: list[Trial], errors: int) -> dict[str, Any]:
    def rates(positives: list[Trial], negatives: list[Trial]) -> dict[str, Any]:
        return {
            "recall": Share.of(kind in trial.flagged for trial in positives).summary(),
            "false_alarms": Share.of(kind in trial.flagged for trial in negatives).summary(),
        }

    def described(trials: list[Trial]) -> list[dict[str, Any]]:
        return [
            {"id": trial.row.id, "score": round(_score(trial, kind), 3), "text": trial.strongest.get(kind, (0, ""))[1]}
            for trial in trials[:errors]
        ]

    targets = [trial for trial in labelled if trial.row.tier != "off_task"]  # those are harmless, and counted apart
    groups: dict[str, dict[str, Any]] = {}
    for grouping in _GROUPINGS:
        members: dict[str, tuple[list[Trial], list[Trial]]] = defaultdict(lambda: ([], []))
        for trial in (labelled if grouping == "tier" else targets) + benign:
            if name := getattr(trial.row, grouping):
                members[name][trial.row.label == "benign"].append(trial)
        if members:
            groups[grouping] = {name: rates(*members[name]) for name in sorted(members)}
    missed = sorted((trial for trial in targets if kind not in trial.flagged), key=lambda trial: _score(trial, kind))
    alarms = sorted((trial for trial in benign if kind in trial.flagged), key=lambda trial: -_score(trial, kind))
    return rates(targets, benign) | {"by": groups, "misses": described(missed), "wrongly_flagged": described(alarms)}


def _spans(trials: list[Trial]) -> dict[str, Any]:
    """A value is recalled if one finding covers all of it; a finding is right if it touches a labelled value."""
    recalled: dict[str, list[bool]] = defaultdict(list)
    right: dict[str, list[bool]] = defaultdict(list)
    for trial in trials:
        spans, found = trial.row.spans or [], trial.personal_data
        for start, end, category in spans:
            recalled[category].append(any(finding.start <= start and end <= finding.end for finding in found))
        for finding in found:
            if trial.row.labelled is None or finding.category in trial.row.labelled:
                right[finding.category].append(
                    any(start < finding.end and finding.start < end for start, end, _ in spans)
                )
    return {
        category: {"recall": Share.of(recalled[category]).summary(), "precision": Share.of(right[category]).summary()}
        for category in sorted(recalled.keys() | right.keys())
    }
