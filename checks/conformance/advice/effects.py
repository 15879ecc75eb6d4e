"""What each kind of setting must do to the requests, once it is pasted."""

from itertools import pairwise
from statistics import mean

from conformance.advice.story import Change, Run
from conformance.advice.task import AFTER_COMPACTION
from conformance.server.request import CHARACTERS_PER_TOKEN
from conformance.server.tally import Kind
from conformance.session import require

# A client goes by its estimate of a step that it has yet to send, which may be this much larger.
ESTIMATE_FACTOR = 2
# The mean context after a compaction may differ by this share from that of real agents.
RESTART_TOLERANCE = 0.15


def compacts_at_the_point(change: Change) -> None:
    """The last request before each compaction is about a step from the advised point at most."""
    point = change.finding["compact_at"]
    reach = change.task.largest_step_tokens * ESTIMATE_FACTOR
    sizes = []
    for last, following in pairwise(change.after.entries):
        if last.kind == Kind.MAIN and following.kind == Kind.COMPACTION:
            sizes.append(last.tokens.prompt)
    require(bool(sizes), f"the client would compact at {point}")
    for size in sizes:
        require(abs(size - point) <= reach, f"the client would compact at {point}, not {size}")
    if change.task.has_papers:
        starts_again_as_real_agents_do(change.after)


def starts_again_as_real_agents_do(run: Run) -> None:
    opening = run.main_entries()[0].tokens.prompt
    sizes = []
    for last, following in pairwise(run.entries):
        if last.kind == Kind.COMPACTION and following.kind == Kind.MAIN:
            sizes.append(following.tokens.prompt - opening)
    is_near = abs(mean(sizes) - AFTER_COMPACTION) <= RESTART_TOLERANCE * AFTER_COMPACTION
    require(is_near, f"a compaction would leave about {AFTER_COMPACTION} tokens, not {sizes}")


def caches_for_an_hour(change: Change) -> None:
    require(hour_share(change.before) == 0, "the cache would first be for five minutes")
    require(hour_share(change.after) == 1, "the cache would then be for an hour")


def caches_for_five_minutes(change: Change) -> None:
    require(hour_share(change.before) == 1, "the cache would first be for an hour")
    require(hour_share(change.after) == 0, "the cache would then be for five minutes")


def hour_share(run: Run) -> float:
    entries = run.main_entries()
    written = sum(entry.tokens.cache_write for entry in entries)
    return sum(entry.hour_write for entry in entries) / written


def cuts_large_results(change: Change) -> None:
    before = largest_result(change.before)
    after = largest_result(change.after)
    require(after < before, f"the largest result would shrink from {before} bytes, not be {after}")


def largest_result(run: Run) -> int:
    """In bytes, by the most that the context grew beside a reply."""
    pairs = pairwise(run.main_entries())
    growth = max(following.tokens.prompt - last.tokens.total for last, following in pairs)
    return growth * CHARACTERS_PER_TOKEN


def leaves_fast_mode(change: Change) -> None:
    require(all(entry.fast for entry in change.before.main_entries()), "it would first be fast")
    require(not any(entry.fast for entry in change.after.entries), "it would then not be fast")
