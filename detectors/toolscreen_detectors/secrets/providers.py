"""Kingfisher's rules for several hundred providers, asked about the random strings that nothing else explains.

Only its scanner is used. Its validator, which would send a secret to the provider, never is.
"""

import re
import string
import threading
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from toolscreen_detectors.protocol import check_deadline
from toolscreen_detectors.secrets.values import in_blob, is_random, is_words
from toolscreen_detectors.spans import Span

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_TOKEN_BYTES = (string.ascii_letters + string.digits + "_-").encode()
_SHAPE = bytes(ord("a") if byte in _TOKEN_BYTES else ord(" ") for byte in range(256))
_RUN = re.compile(b"a" * 20 + b"a*")
_MIXED = re.compile(rb"[0-9][A-Za-z]{1,9}[0-9]|[A-Z][a-z]{1,2}[A-Z]|[a-z][A-Z]{2,9}[a-z]")
_DIGEST = re.compile(rb"[0-9a-fA-F-]+")
_WORD_END = re.compile(rb"[^\s\"'<>,&]{0,1000}")
# Kingfisher reports these only beside a provider's name or a second part, but their shape says enough.
_SHAPES = re.compile(
    rb"(?:(?<![A-Za-z0-9])|(?<=\\n))(?:[0-9a-f]{32}-us\d{1,2}"  # Mailchimp
    rb"|[MNO][A-Za-z0-9]{22,27}\.[\w-]{6}\.[\w-]{27,40}"  # Discord
    rb"|[\w~.]{3}\dQ~[\w~.-]{31,34}(?<!\.)"  # Microsoft Entra
    rb"|pat[A-Za-z0-9]{14}\.[0-9a-f]{64}"  # Airtable
    rb"|[A-Za-z0-9+/]{76}\+ASt[A-Za-z0-9+/]{6}==)(?![A-Za-z0-9])"  # Azure Storage
)
_CONTEXT = 80
_BATCH = 1 << 14
# The rules expect a space or a quote after a token. Control bytes would make the scanner guess at UTF-16.
_BLANKED = bytes(ord(" ") if byte in b",&<>)]}?|*" or (byte < 32 and byte != 10) else byte for byte in range(256))
_FULL_STOP = re.compile(rb"[.:!](?=\s|$)")
# Public identifiers, and kinds that our own rules judge with more context and give a tighter span.
_IGNORED_RULE = re.compile(
    r"-(?:id|url|host|domain|name|username|address|repository)(?:\.\d)?$|pub(?:lic)?-|posthog-project|client-sdk"
    r"|curl-|uri|connection-string|credentials$|private-key$|service-account$|kubernetes|jwt|webhook-url|nuget|mapbox"
)

_lock = threading.Lock()
_scanners: list["Scanner"] = []


def scanner() -> "Scanner":
    """Loaded on first use: the rules take seconds to compile, and 0.4 s to read from Kingfisher's cache after that."""
    with _lock:
        if not _scanners:
            from kingfisher_sdk import Scanner

            _scanners.append(Scanner(base64=False))
        return _scanners[0]


def provider_tokens(text: str, known: Sequence[Span], deadline: float) -> Iterator[Span]:
    """`known` is sorted and has no overlaps."""
    data = text.encode("ascii", "replace")
    batch: list[tuple[int, int]] = []
    size = 0
    for start, end in _windows(text, data, known):
        shaped = [Span(*token.span(), "API_KEY") for token in _SHAPES.finditer(data, start, end)]
        yield from (token for token in shaped if is_random(text[token.start : token.end]))
        batch.append((start, end))
        size += end - start
        if size >= _BATCH:
            yield from _ask(data, batch, deadline)
            batch, size = [], 0
    if batch:
        yield from _ask(data, batch, deadline)


def _windows(text: str, data: bytes, known: Sequence[Span]) -> Iterator[tuple[int, int]]:
    start = end = 0
    for run in _RUN.finditer(data.translate(_SHAPE)):
        first, last = run.span()
        if last <= end or in_blob(text, first) or not _could_be_token(data, first, last):
            continue
        index = bisect_right(known, last, key=lambda secret: secret.start) - 1
        if index >= 0 and known[index].end >= last:
            continue
        if first - _CONTEXT > end or end - start > _BATCH:
            if end:
                yield start, end
            start = max(0, first - _CONTEXT)
        rest = _WORD_END.match(data, last)
        end = rest.end() if rest else last
    if end:
        yield start, end


def _could_be_token(data: bytes, start: int, end: int) -> bool:
    if _DIGEST.fullmatch(data, start, end):
        return data[start - 1 : start] == b"."  # a hash or a UUID, unless it is the second part of something
    return _MIXED.search(data, start, end) is not None and not is_words(data[start : min(end, start + 200)].decode())


def _ask(data: bytes, windows: list[tuple[int, int]], deadline: float) -> Iterator[Span]:
    gap = b"\n" * 64  # so that a provider's name in one window is not read as the context of the next
    starts = [0]
    for start, end in windows:
        starts.append(starts[-1] + end - start + len(gap))
    joined = _FULL_STOP.sub(b" ", gap.join([*(data[start:end].translate(_BLANKED) for start, end in windows), b""]))
    loaded = scanner()
    check_deadline(deadline)
    for finding in loaded.scan(joined, timeout=min(max(deadline - time.monotonic(), 0.001), 3600)):
        if _IGNORED_RULE.search(finding.rule_id) or not is_random(finding.secret[:256]):
            continue
        location = finding.location
        index = bisect_right(starts, location["start_offset"]) - 1
        start, end = windows[index]
        shift = start - starts[index]
        yield Span(location["start_offset"] + shift, min(location["end_offset"] + shift, end), "API_KEY")
