"""Finds what a model call used and cost, which DSPy doesn't pass to callbacks."""

import math
from typing import Any, NamedTuple

import dspy
from dspy.clients import base_lm

from . import _overrides
from ._values import Json, member

# A call's entry is added just before its end hook runs, so it is among the newest.
_SEARCHED_ENTRIES = 1000


class Bill(NamedTuple):
    usage: Json | None = None
    cost_usd: float | None = None
    cached: bool = False


class UsageTap:
    """Stands in for DSPy's usage tracker during one call, for when there is no history.

    DSPy reports to the tracker exactly when its cache did not answer.
    """

    def __init__(self, call_id: str) -> None:
        self.usage: Any = None
        self._call_id = call_id
        self._tracker = dspy.settings.usage_tracker
        self._override = _overrides.get("usage_tracker")

    @classmethod
    def install(cls, call_id: str) -> "UsageTap":
        """Recorders of the same call share a tap, so that they can remove it in any order."""
        tap = _overrides.get("usage_tracker")
        if not (isinstance(tap, cls) and tap._call_id == call_id):
            tap = cls(call_id)
            _overrides.put("usage_tracker", tap)
        return tap

    def remove(self) -> None:
        if _overrides.get("usage_tracker") is self:
            _overrides.put("usage_tracker", self._override)

    def add_usage(self, model: str, usage: Any) -> None:
        self.usage = usage
        if self._tracker:
            self._tracker.add_usage(model, usage)


def find_bill(lm: Any, outputs: Any, tap: UsageTap | None) -> Bill:
    """The bill of the successful call that returned `outputs`."""
    if entry := _history_entry(lm, outputs):
        return _bill_of(entry)
    in_response = _buckets(member(outputs, "usage"))
    if tap is None:
        return Bill(in_response)
    # A subclass may make its own calls and never report, so its silence alone proves nothing.
    if tap.usage is None and (in_response or type(lm) is dspy.LM):
        return Bill(cached=True)
    return Bill(_buckets(tap.usage))


def _history_entry(lm: Any, outputs: Any) -> Any:
    """Matches by identity, because the newest entry may be another thread's."""
    for history in (getattr(lm, "history", []), getattr(base_lm, "GLOBAL_HISTORY", [])):
        for entry in reversed(history[-_SEARCHED_ENTRIES:]):
            if member(entry, "outputs") is outputs or member(entry, "response") is outputs:
                return entry
    return None


def _bill_of(entry: Any) -> Bill:
    usage, response = _buckets(member(entry, "usage")), member(entry, "response")
    if isinstance(response, tuple) and response:
        response = response[0]
    # On a hit, DSPy 3.1 marks the response. Later releases empty the entry's usage, and leave the
    # original usage on the response.
    if member(response, "cache_hit") or (not usage and _buckets(member(response, "usage"))):
        return Bill(cached=True)
    cost = member(entry, "cost")
    is_priced = isinstance(cost, int | float) and 0 < cost < math.inf
    return Bill(usage, cost if is_priced else None)


def _buckets(usage: Any) -> Json | None:
    """Disjoint buckets. Every shape that DSPy gives counts cached tokens as input too."""

    def count(*paths: str) -> int:
        found = (member(usage, *path.split(".")) for path in paths)
        return next((value for value in found if isinstance(value, int) and value > 0), 0)

    prompt = count("prompt_tokens", "input_tokens")
    output = count("completion_tokens", "output_tokens")
    if not (prompt or output):
        return None
    read = count(
        "prompt_tokens_details.cached_tokens",
        "input_tokens_details.cached_tokens",
        "cache_read_input_tokens",
        "cache_read_tokens",
    )
    written = count(
        "prompt_tokens_details.cache_creation_tokens",
        "cache_creation_input_tokens",
        "cache_write_tokens",
    )
    buckets = {
        "input_tokens": max(prompt - read - written, 0),
        "output_tokens": output,
        "cache_read_tokens": read,
        "cache_write_tokens": written,
    }
    if long_lived := count(
        "prompt_tokens_details.cache_creation_token_details.ephemeral_1h_input_tokens"
    ):
        buckets["cache_write_1h_tokens"] = long_lived
    return buckets
