"""Each vendor's prefix cache: what a request reads from it, and what it pays to write."""

import hashlib
import time
from dataclasses import dataclass

from conformance.server.request import Request, count_tokens

FIVE_MINUTES = 300
HOUR = 3600
# No vendor caches a shorter prompt.
MINIMUM_TOKENS = 1024


@dataclass(frozen=True)
class CacheUse:
    read: int = 0
    write: int = 0
    hour_write: int = 0


@dataclass(frozen=True)
class Prefix:
    """A request's blocks, from the first up to one of them."""

    digest: bytes
    tokens: int
    cache_seconds: int | None


def prefixes_of(request: Request) -> list[Prefix]:
    """Every prefix that is long enough to cache, shortest first. Each model has its own."""
    digest = hashlib.sha256(request.model.encode())
    tokens = 0
    prefixes = []
    for block in request.blocks:
        digest.update(block.text.encode(errors="replace"))
        tokens += count_tokens(block.text)
        if tokens >= MINIMUM_TOKENS:
            prefixes.append(Prefix(digest.digest(), tokens, block.cache_seconds))
    return prefixes


class PrefixCache:
    def __init__(self) -> None:
        self._expiry: dict[bytes, float] = {}
        self._skipped_seconds = 0

    def skip(self, seconds: int) -> None:
        self._skipped_seconds += seconds

    def use_breakpoints(self, request: Request) -> CacheUse:
        """Caches only up to the blocks that the client marked, each for its own lifetime."""
        prefixes = prefixes_of(request)
        while prefixes and prefixes[-1].cache_seconds is None:
            prefixes.pop()
        read = self._longest_hit(prefixes)
        cached = read
        hour_write = 0
        for prefix in prefixes:
            if prefix.cache_seconds is None:
                continue
            self._store(prefix, prefix.cache_seconds)
            if prefix.tokens > cached:
                if prefix.cache_seconds == HOUR:
                    hour_write += prefix.tokens - cached
                cached = prefix.tokens
        return CacheUse(read, cached - read, hour_write)

    def use_automatically(
        self, request: Request, *, seconds: int, step: int, bills_writes: bool
    ) -> CacheUse:
        """Caches every prefix unasked, and counts in whole multiples of `step` tokens."""
        prefixes = prefixes_of(request)
        read = self._longest_hit(prefixes) // step * step
        for prefix in prefixes:
            self._store(prefix, seconds)
        if not prefixes or not bills_writes:
            return CacheUse(read)
        cached = prefixes[-1].tokens // step * step
        return CacheUse(read, cached - read)

    def _longest_hit(self, prefixes: list[Prefix]) -> int:
        for prefix in reversed(prefixes):
            if self._expiry.get(prefix.digest, 0) > self._now():
                return prefix.tokens
        return 0

    def _store(self, prefix: Prefix, seconds: int) -> None:
        self._expiry[prefix.digest] = self._now() + seconds

    def _now(self) -> float:
        return time.monotonic() + self._skipped_seconds
