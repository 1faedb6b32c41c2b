"""The worker's metrics. Counters move only when a batch commits, so a batch that is screened twice counts once."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from opentelemetry.metrics import CallbackOptions, Meter, Observation

from toolscreen.telemetry.labels import Labels

if TYPE_CHECKING:
    from toolscreen.worker.handler import LaneState
    from toolscreen.worker.routing import Record, Screened
    from toolscreen.worker.screening import Screening

_DELAY_BUCKETS_S = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)


class Metrics:
    def __init__(self, meter: Meter, screening: "Screening", lanes: Callable[[], list["LaneState"]]) -> None:
        self._screening = screening
        self._labels = Labels()
        self._results = meter.create_counter("toolscreen.results", description="Results routed, once per consumer")
        self._reasons = meter.create_counter("toolscreen.reasons", description="Reason codes on those results")
        self._incomplete = meter.create_counter("toolscreen.incomplete_scans", description="Scans that did not finish")
        self._incomplete.add(0)  # or Prometheus would not see the first one as an increase
        self._detector_time = meter.create_counter("toolscreen.detector.time", "s", "Time spent in each detector")
        self._delay = meter.create_histogram(
            "toolscreen.batch.delay",
            "s",
            "From the publishing of a batch's first result to its commit",
            explicit_bucket_boundaries_advisory=_DELAY_BUCKETS_S,
        )
        _watch_lanes(meter, lanes)
        _watch_policy(meter, screening)

    def count(
        self, records: Sequence["Record"], screened: Sequence["Screened"], detector_seconds: Mapping[str, float]
    ) -> None:
        # A batch's results are mostly alike, and the SDK's `add` costs far more than a tally.
        alike = Counter(
            (v.tool, v.consumer, v.route, v.scan, tuple(v.reasons)) for one in screened for v in one.verdicts
        )
        for (tool, consumer, route, scan, reasons), count in alike.items():
            labels = self._labels.of(tool, consumer, self._screening.policy) | {"route": route}
            self._results.add(count, labels)
            for reason in reasons:
                self._reasons.add(count, labels | {"reason": reason})
            if scan == "incomplete":
                self._incomplete.add(count)
        for detector, seconds in detector_seconds.items():
            self._detector_time.add(seconds, {"detector": detector})
        self._delay.record(_age(records[0].timestamp / 1000))


def _watch_lanes(meter: Meter, lanes: Callable[[], list["LaneState"]]) -> None:
    def each(read: Callable[["LaneState"], float]) -> list[Callable[[CallbackOptions], Iterable[Observation]]]:
        return [lambda _: [Observation(read(s), {"topic": s.topic, "partition": str(s.partition)}) for s in lanes()]]

    gauge, counter = meter.create_observable_gauge, meter.create_observable_counter
    gauge("toolscreen.lag", each(lambda s: s.lag), "", "Offsets not yet committed, as of the last fetch")
    gauge("toolscreen.oldest_unscreened.age", each(lambda s: _age(s.oldest_waiting)), "s", "Since it was published")
    gauge("toolscreen.stalled", each(lambda s: _age(s.last_progress)), "s", "Since the last commit or empty fetch")
    gauge("toolscreen.paused", each(lambda s: int(s.paused)), "", "1 while waiting for a failed detector")
    counter("toolscreen.partition_restarts", each(lambda s: s.restarts), "", "Returns to the last commit")
    counter("toolscreen.input_losses", each(lambda s: s.losses), "", "Times that input was deleted unscreened")


def _watch_policy(meter: Meter, screening: "Screening") -> None:
    def in_force(_: CallbackOptions) -> list[Observation]:
        policy, keys = screening.policy, screening.keyring
        key_ids = {"sealing_key": keys.sealing_key_id, "digest_key": keys.digest_key_id}
        return [Observation(1, {"mode": policy.mode, "policy": policy.digest, **key_ids})]

    gauge = meter.create_observable_gauge
    gauge("toolscreen.in_force", [in_force], "", "Always 1; the labels name the policy and the keys")
    enforcing = [lambda _: [Observation(int(screening.policy.mode == "enforce"))]]
    gauge("toolscreen.enforcing", enforcing, "", "0 under the modes monitor and observe")
    refused = [lambda _: [Observation(int(screening.refusal is not None))]]
    gauge("toolscreen.policy_refused", refused, "", "1 while the policy file differs from the policy in force")


def _age(since: float | None) -> float:
    """A publisher's clock may be ahead, and its record may have no time."""
    return max(0.0, time.time() - since) if since and since > 0 else 0.0
