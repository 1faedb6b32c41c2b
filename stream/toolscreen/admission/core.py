"""Admission: read, scan once, then for each consumer decide, redact and scan again."""

from collections.abc import Sequence
from functools import cached_property, partial

from toolscreen.admission.audience import Audience, Terms
from toolscreen.admission.envelope import Envelope, read_envelope
from toolscreen.admission.identifiers import Identifiers
from toolscreen.admission.incoming import Incoming, Limits
from toolscreen.admission.receipts import Clerk
from toolscreen.admission.routed import Routed, withheld
from toolscreen.admission.ruling import Ruling
from toolscreen.admission.scanner import Scanner
from toolscreen.keys import Keyring
from toolscreen_detectors.catalog import local_detectors, remote_detectors
from toolscreen_detectors.document import Document
from toolscreen_detectors.protocol import Detector
from toolscreen_schemas.policy import Policy
from toolscreen_schemas.policy_file import PolicyError
from toolscreen_schemas.records import Scan


class Admission:
    """Safe to use from several threads. `detectors` run beside those that the policy asks for."""

    def __init__(
        self, policy: Policy, keyring: Keyring, limits: Limits | None = None, *, detectors: Sequence[Detector] = ()
    ) -> None:
        self.policy = policy
        self.keyring = keyring
        self.limits = limits or Limits()
        self._own_detectors = detectors
        self._audience = Audience(policy)
        self._identifiers = Identifiers(keyring, trusted=[*policy.all_consumers, *policy.tools, *policy.exempt])

    @cached_property
    def scanner(self) -> Scanner:
        """Loaded at first use. Raises `PolicyError` if a detector cannot be built, or a rule has none."""
        try:
            local, remote = local_detectors(self.policy), remote_detectors(self.policy)
        except Exception as error:  # each library has its own
            raise PolicyError(f"A detector cannot be loaded: {error}") from error
        scanner = Scanner([*local, *self._own_detectors], remote, timeout=self.policy.detectors.timeout)
        wanted = frozenset().union(*(rules.kinds for rules in self.policy.possible_rules))
        if uncovered := wanted - scanner.covered - {"blocklist"}:
            raise PolicyError(
                f"No detector looks for {', '.join(sorted(uncovered))}. Add one, or set the rule to allow."
            )
        return scanner

    def prepare(self) -> None:
        """Loads now what the detectors would load at first need, so that no result has to wait for it."""
        for detector in self.scanner.detectors:
            if prepare := getattr(detector, "prepare", None):
                prepare()

    def screen(self, batch: Sequence[Incoming]) -> list[list[Routed]]:
        """For each record, what each of its consumers gets. No record, however bad, makes this raise."""
        envelopes = [read_envelope(incoming, self.limits) for incoming in batch]
        clerk = self._clerk(envelopes, self.scanner)
        return [
            self._unscanned(incoming, envelope, clerk, list(envelope.problems), "skipped")
            if envelope.problems
            else [clerk.ruled(incoming, envelope, ruling) for ruling in rulings]
            for incoming, envelope, rulings in zip(batch, envelopes, self._rule(batch, envelopes, clerk), strict=True)
        ]

    def rulings(self, batch: Sequence[Incoming]) -> list[list[Ruling]]:
        """The working behind `screen`, with hits under the thresholds too. A malformed record has none."""
        envelopes = [read_envelope(incoming, self.limits) for incoming in batch]
        return self._rule(batch, envelopes, self._clerk(envelopes, self.scanner))

    def withhold(self, incoming: Incoming, reason: str = "scan_incomplete") -> list[Routed]:
        """For a record that crashed or hung its scan. No detector runs, so unknown identifiers become digests."""
        envelope = read_envelope(incoming, self.limits)
        return self._unscanned(incoming, envelope, self._clerk([envelope], None), [reason], "incomplete")

    def undeliverable(self, incoming: Incoming, routed: Routed) -> Routed:
        """For a delivery that its topic refuses for good."""
        changes = {"outcome": "withheld", "would_be": "withheld", "delivered_digest": None}
        receipt = routed.receipt.model_copy(update=changes | {"reasons": ["undeliverable", *routed.receipt.reasons]})
        return withheld(receipt, receipt.findings, incoming, self.keyring)

    def _unscanned(
        self, incoming: Incoming, envelope: Envelope, clerk: Clerk, reasons: list[str], scan: Scan
    ) -> list[Routed]:
        audience = self._terms(incoming, envelope, clerk)
        return [clerk.unscanned(incoming, envelope, terms.consumer, reasons, scan) for terms in audience]

    def _rule(self, batch: Sequence[Incoming], envelopes: list[Envelope], clerk: Clerk) -> list[list[Ruling]]:
        audiences: list[Sequence[Terms]] = []
        wanted: list[frozenset[str]] = []
        documents = []
        for incoming, envelope in zip(batch, envelopes, strict=True):
            audiences.append(() if envelope.problems else self._terms(incoming, envelope, clerk))
            wanted.append(self.scanner.covered & frozenset().union(*(terms.kinds for terms in audiences[-1])))
            no_one_gets_media = all(terms.rules.unreadable.action in ("redact", "block") for terms in audiences[-1])
            documents.append(Document.of(envelope.content if wanted[-1] else "", omit_media=no_one_gets_media))
        scans = self.scanner.scan(documents, wanted, remote=True)

        all_rulings = []
        for incoming, envelope, audience, scanned in zip(batch, envelopes, audiences, scans, strict=True):
            mode = incoming.mode_under(self.policy.mode)
            rulings = [Ruling(terms, mode, self.scanner, scanned, envelope.content) for terms in audience]
            placeholder = partial(self.keyring.placeholder, scope=envelope.session_id or envelope.call_id or "")
            for ruling in rulings:
                ruling.decide(incoming.second_look)
                ruling.redact(placeholder)
            all_rulings.append(rulings)
        self._scan_copies([ruling for rulings in all_rulings for ruling in rulings])
        return all_rulings

    def _scan_copies(self, rulings: list[Ruling]) -> None:
        if copies := [(ruling, ruling.copy) for ruling in rulings if ruling.copy]:
            documents = [Document.of(copy.content) for _, copy in copies]
            scans = self.scanner.scan(documents, [ruling.terms.kinds for ruling, _ in copies], remote=True)
            for (ruling, copy), scanned in zip(copies, scans, strict=True):
                ruling.confirm(copy, scanned)

    def _terms(self, incoming: Incoming, envelope: Envelope, clerk: Clerk) -> Sequence[Terms]:
        audience = self._audience.terms(envelope.tool or "", envelope.consumers, envelope.classification)
        if incoming.second_look is None:
            return audience
        return [terms for terms in audience if clerk.names[terms.consumer] == incoming.second_look.consumer]

    def _clerk(self, envelopes: list[Envelope], scanner: Scanner | None) -> Clerk:
        identifiers = {
            identifier
            for envelope in envelopes
            for identifier in (
                envelope.call_id,
                envelope.tool,
                envelope.session_id,
                envelope.agent,
                *(envelope.consumers or ()),
            )
            if identifier
        }
        names = self._identifiers.safe_forms(identifiers.union(self.policy.all_consumers), scanner)
        return Clerk(self.policy, self.keyring, names)
