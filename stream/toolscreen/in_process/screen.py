"""The worker's admission, in the agent's own process."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Final, Unpack

from toolscreen.admission import Admission, Incoming, Limits, Routed
from toolscreen.client import background
from toolscreen.client.results import Fields, encode, tool_result
from toolscreen.client.screener import PolicyLike, addressed_to, own_notice, policy_from, settings_from
from toolscreen.in_process.threads import Threads
from toolscreen.keys import Keyring, KeyringError
from toolscreen.settings import Settings
from toolscreen_detectors.protocol import Detector
from toolscreen_schemas import Delivery, PolicyError, QuarantineRecord, Receipt, ToolResult

if TYPE_CHECKING:
    from concurrent.futures import Future

    from toolscreen.in_process.recorder import Recorder

logger = logging.getLogger(__name__)

_MIB: Final = 1 << 20


class Screen(background.Closing):
    """Screens results with no worker. Make one and share it: it is safe across threads and event loops.

    Receipts and sealed quarantine records go to the callbacks, which run on the caller's thread, and to Kafka if
    `broker` or `record_to_kafka` is given. A result whose records cannot be kept is withheld.
    `detectors` run beside the policy's own. Further keywords are settings, such as `key`.
    """

    def __init__(
        self,
        policy: PolicyLike = None,
        *,
        consumer: str = "default",
        on_receipt: Callable[[Receipt], object] | None = None,
        on_quarantine: Callable[[QuarantineRecord], object] | None = None,
        broker: str | None = None,
        record_to_kafka: bool = False,
        detectors: Sequence[Detector] = (),
        settings: Settings | None = None,
        **options: Any,
    ) -> None:
        settings = settings_from(settings, broker=broker, **options)
        self.policy = policy_from(policy, settings)
        if consumer not in self.policy.all_consumers:
            raise PolicyError(f"The policy has no consumer {consumer!r}.")
        if inspect.iscoroutinefunction(on_receipt) or inspect.iscoroutinefunction(on_quarantine):
            raise TypeError("on_receipt and on_quarantine must be plain functions: nothing awaits them.")
        self._consumer = consumer
        self._on_receipt, self._on_quarantine = on_receipt, on_quarantine
        self._recorder = _recorder(settings) if broker or record_to_kafka else None
        if on_quarantine and not settings.key:
            logger.warning("Without TOOLSCREEN_KEY, nobody can open the originals that this Screen seals")
        keyring = settings.read_keys() or Keyring.temporary()
        self._admission = Admission(self.policy, keyring, Limits.of(settings), detectors=detectors)
        self._admission.prepare()  # so that a wrong policy fails here, and the first result does not wait
        self._threads = Threads()

    async def check(self, result: ToolResult | None = None, /, **fields: Unpack[Fields]) -> Delivery:
        """The result's delivery: its content, a redacted copy, or a notice. The scan runs off the event loop."""
        result = tool_result(result, fields)
        incoming, scan, patience = self._start(result)
        try:
            async with asyncio.timeout(patience):
                all_routed = await asyncio.wrap_future(scan)
        except (TimeoutError, RuntimeError) as error:
            all_routed = self._unfinished(incoming, scan, error)
        try:
            self._call_back(all_routed)
            if self._recorder:
                await background.run(self._recorder.record(all_routed))
        except Exception as error:
            return self._unrecorded(result, incoming, error)
        return self._own(all_routed)

    def check_sync(self, result: ToolResult | None = None, /, **fields: Unpack[Fields]) -> Delivery:
        result = tool_result(result, fields)
        incoming, scan, patience = self._start(result)
        try:
            all_routed = scan.result(patience)
        except (TimeoutError, RuntimeError) as error:
            all_routed = self._unfinished(incoming, scan, error)
        try:
            self._call_back(all_routed)
            if self._recorder:
                background.run_sync(self._recorder.record(all_routed))
        except Exception as error:
            return self._unrecorded(result, incoming, error)
        return self._own(all_routed)

    def _start(self, result: ToolResult) -> "tuple[Incoming, Future[list[Routed]], float]":
        record = encode(addressed_to(self._consumer, result))
        incoming = Incoming(record)
        # Twice a detector's time, since a redacted copy is read again. Admission alone waits for a hung one for ever.
        patience = 2 * self.policy.detectors.timeout * (1 + len(record) / _MIB)
        return incoming, self._threads.submit(lambda: self._admission.screen([incoming])[0]), patience

    def _unfinished(self, incoming: Incoming, scan: "Future[list[Routed]]", error: Exception) -> list[Routed]:
        logger.warning("The scan of %s did not finish: %r", incoming.result_id, error)
        self._threads.give_up(scan)
        return self._admission.withhold(incoming)

    def _call_back(self, all_routed: list[Routed]) -> None:
        for routed in all_routed:
            if self._on_quarantine and routed.quarantine:
                self._on_quarantine(routed.quarantine)
            if self._on_receipt:
                self._on_receipt(routed.receipt)

    def _unrecorded(self, result: ToolResult, incoming: Incoming, error: Exception) -> Delivery:
        # Neither the callbacks nor Kafka were given any content in clear, so the error can be shown.
        logger.error("%s is withheld, as its records could not be kept: %r", incoming.result_id, error)
        return own_notice(result, self._consumer, "unrecorded", incoming.result_id)

    def _own(self, all_routed: list[Routed]) -> Delivery:
        return next((routed for routed in all_routed if routed.consumer == self._consumer), all_routed[0]).delivery

    async def _close(self) -> None:
        if self._recorder:
            await self._recorder.close()


def _recorder(settings: Settings) -> "Recorder":
    from toolscreen.in_process.recorder import Recorder

    if not settings.key:
        raise KeyringError("Recording to Kafka needs the workers' TOOLSCREEN_KEY, or no reviewer can open an original.")
    return Recorder(settings)
