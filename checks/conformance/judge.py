"""Holds what ctxrot says of a scenario's logs to what the server saw."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

from conformance.ctxrot import Ctxrot, tokens_of
from conformance.outcome import Outcome
from conformance.scenario import Scenario
from conformance.server.bill import FAST_PRICE_FACTOR
from conformance.server.cache import HOUR
from conformance.server.protocol import Json
from conformance.server.tally import Entry, Kind, Tokens, total

MISSING_SUBAGENTS = "missing_subagents"


@dataclass
class Verdict:
    """A row of the table. A scenario passes if it has no faults."""

    scenario: Scenario
    faults: list[str] = field(default_factory=list)
    # The kinds of request that the total lacks, with no mark to say so.
    gaps: list[str] = field(default_factory=list)
    tally: str = ""
    counted: str = ""
    compacts: str = ""
    predicted: str = ""


class Judge:
    """Each method that yields text is one check, and yields what it finds wrong."""

    def __init__(self, scenario: Scenario, folder: Path, binary: Path) -> None:
        self._scenario = scenario
        self._client = scenario.client
        self._outcome = Outcome.load(folder)
        self._ctxrot = Ctxrot(binary, folder / "home", folder / "project", scenario.env)
        self._earlier = replace(self._ctxrot, home=folder / "before")
        self._usage = self._ctxrot.report("usage", "--by", "model")
        self._sessions = self._ctxrot.stats_of_each_session()
        self._newest = self._ctxrot.report("stats")
        self._reasons: set[str] = set()
        for stats in self._sessions:
            self._reasons |= {each["reason"] for each in stats["cost"]["lower_bound_reasons"]}

    def verdict(self) -> Verdict:
        outcome = self._outcome
        totals = self._usage["totals"]
        verdict = Verdict(self._scenario, tally=str(total(outcome.tally)))
        verdict.counted = ("≥" if totals["lower_bound"] else "") + str(tokens_of(totals))
        counted = self._counted_entries()
        if not totals["lower_bound"]:
            verdict.gaps = sorted(kind.value for kind in self._left_out(counted))
        verdict.faults += self._tokens(counted)
        verdict.faults += self._lower_bound(counted)
        verdict.faults += self._records()
        verdict.faults += self._context()
        verdict.faults += self._cache_lifetime()
        verdict.faults += self._fast_price()
        if outcome.went_on_at is not None:
            context = self._earlier.report("stats")["context"]
            verdict.predicted = str(context["compact_at"])
            verdict.compacts = "never"
            if outcome.compacted_at is not None:
                verdict.compacts = f"{outcome.went_on_at}-{outcome.compacted_at}"
            verdict.faults += trigger_faults(context, outcome.went_on_at, outcome.compacted_at)
        return verdict

    def _counted_entries(self) -> list[Entry]:
        """The tally without the kinds of request that ctxrot has left out. It may leave out only
        those that the client does not log, and need not: a log can hold a total that has them."""
        found = tokens_of(self._usage["totals"])
        entries = self._outcome.tally
        for size in range(len(self._client.unlogged) + 1):
            for left_out in combinations(self._client.unlogged, size):
                entries = [entry for entry in self._outcome.tally if entry.kind not in left_out]
                if total(entries) == found:
                    return entries
        return entries

    def _tokens(self, counted: list[Entry]) -> Iterator[str]:
        by_model = {row["key"]: tokens_of(row) for row in self._usage["rows"]}
        for model in sorted(by_model.keys() | {entry.model for entry in counted}):
            found = by_model.get(model, Tokens())
            billed = total(entry for entry in counted if entry.model == model)
            if found != billed:
                yield f"usage has {found} for {model}, not {billed}"

        expected = total(counted)
        if self._client.fork_copies_usage:
            before_fork = self._outcome.tally[: self._outcome.forked_at]
            expected += total(entry for entry in before_fork if entry in counted)
        found = sum((tokens_of(stats["usage"]) for stats in self._sessions), Tokens())
        if found != expected:
            yield f"the sessions' stats add up to {found}, not {expected}"

    def _left_out(self, counted: list[Entry]) -> set[Kind]:
        return {entry.kind for entry in self._outcome.tally if entry not in counted}

    def _lower_bound(self, counted: list[Entry]) -> Iterator[str]:
        reasons = {self._client.unlogged[kind] for kind in self._left_out(counted)}
        owed = {reason for reason in reasons if reason}
        is_short = bool(owed)
        if self._lacks_subagents(counted):
            owed.add(MISSING_SUBAGENTS)
        if self._reasons != owed:
            yield f"the reasons for a lower bound are {sorted(self._reasons)}, not {sorted(owed)}"
        is_marked = self._usage["totals"]["lower_bound"]
        if is_short and not is_marked:
            yield "usage is short of the tally, and is not marked as a lower bound"
        if is_marked and not self._reasons:
            yield "usage is marked as a lower bound, and no session's stats gives a reason"

    def _lacks_subagents(self, counted: list[Entry]) -> bool:
        """Whether subagents ran that are not in their parent's `stats`, as when they are
        sessions of their own."""
        others = [entry for entry in counted if entry.kind != Kind.SUBAGENT]
        if others == counted:
            return False
        return tokens_of(self._newest["usage"]).total <= total(others).total

    def _records(self) -> Iterator[str]:
        for log in self._outcome.logs:
            read = self._ctxrot.report("stats", str(self._ctxrot.home / log))["input"]
            for count in ("unknown_records", "damaged_lines"):
                if read[count]:
                    yield f"{count} is {read[count]} in {log}"

    def _context(self) -> Iterator[str]:
        """Without arguments, `stats` must find the session that the user was last in."""
        found = self._newest["context"]["tokens"]
        sent = self._main_entries()[-1].tokens.prompt
        if found != sent:
            yield f"the context is {found}, not {sent}"
        compactions = len(self._newest["compactions"])
        if compactions != self._outcome.compactions():
            yield f"stats lists {compactions} compactions, not {self._outcome.compactions()}"

    def _cache_lifetime(self) -> Iterator[str]:
        lifetime = self._newest["cache"]["lifetime_seconds"]
        if self._main_entries()[-1].hour_write and lifetime != HOUR:
            yield f"the cache's lifetime is {lifetime}, not {HOUR}"

    def _fast_price(self) -> Iterator[str]:
        """Compares the price of output with its price when the home folder was copied, so that
        the check holds for a model whose price the suite does not know."""
        if not any(entry.fast for entry in self._outcome.tally):
            return
        standard = total(entry for entry in self._outcome.tally if not entry.fast).output
        fast = total(entry for entry in self._outcome.tally if entry.fast).output
        standard_cost = output_cost(self._earlier.stats_of_each_session())
        if not standard_cost:
            yield "fast mode has no price"
            return
        fast_cost = output_cost(self._sessions) - standard_cost
        factor = (fast_cost / fast) / (standard_cost / standard)
        if not math.isclose(factor, FAST_PRICE_FACTOR, rel_tol=1e-3):
            yield f"fast mode costs {factor:.2f} times the standard price, not {FAST_PRICE_FACTOR}"

    def _main_entries(self) -> list[Entry]:
        return [entry for entry in self._outcome.tally if entry.kind == Kind.MAIN]


def trigger_faults(context: Json, went_on_at: int, compacted_at: int | None) -> Iterator[str]:
    """For a client that does not compact, `compact_at` is defined as the window itself."""
    predicted = context["compact_at"]
    if predicted is None:
        yield "compact_at is unknown"
    elif compacted_at is None:
        if predicted != context["window"]:
            yield f"compact_at is {predicted} with compaction off, and not the window"
    elif not went_on_at <= predicted <= compacted_at:
        yield f"compact_at is {predicted}, not between {went_on_at} and {compacted_at}"


def output_cost(sessions: list[Json]) -> float:
    buckets = [stats["cost"]["by_bucket"] for stats in sessions]
    return float(sum(bucket["output_usd"] for bucket in buckets if bucket))
