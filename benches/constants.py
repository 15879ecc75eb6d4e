"""Measures, on a folder of transcripts, the constants that ctxrot's advice rests on.

    python3 benches/constants.py FOLDER [FOLDER ...] [--binary CTXROT] [--json]

Each figure comes with its sample size, a 95% interval from resampling whole sessions, and the value
that ctxrot uses. Only main threads count, and a turn that several logs hold counts once.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import harness

Json = dict[str, Any]

# With fewer sessions behind it than this, a figure is not given.
LEAST_SESSIONS = 5
RESAMPLES = 1000

# From src/metric/regrowth.rs and src/session/fitting.rs.
SUMMARY = 5500
AFTER_COMPACTION = 12_900
REGROWTH = 12_600
REGROWTH_TURNS = 20
USUAL_STARTUP = 40_000
# The advice looks this many turns ahead, and asks that a change pay back within the second.
HORIZON = 50
PAYBACK_TURNS = 10

# From src/metric/forecast.rs.
MAX_STEP = 4000
PRIOR_STEPS = 40
PRIOR_GROWTH = 1000
LOW, HIGH = 0.6, 1.7
# An epoch that no automatic compaction ends is forecast up to this size, if it gets there.
USUAL_TRIGGER = 167_000
# With fewer turns to go, one step decides the error.
LEAST_TURNS_LEFT = 10

# From src/pricing/traits.rs: bytes for a token, and tokens for each item.
SIZING = {
    "claude_to_4_6": (3.03, 31),
    "claude_from_4_7": (2.22, 12),
    "gemini": (2.2, 0),
    "other": (3.65, 16),
}
OUTPUT_SOURCES = {"thinking", "reply", "tool_call"}
CHANGING_TOOL = re.compile("edit|write|patch|replace", re.IGNORECASE)


@dataclass
class Turn:
    line: int
    model: str
    context: int
    output: int
    # An older session holds this turn too.
    is_copy: bool
    # What the turn wrote, and what else was added before the next.
    items: list[Json] = field(default_factory=list)


@dataclass
class Session:
    agent: str
    turns: list[Turn]
    # By the index of the first turn after it, each compaction.
    compactions: dict[int, Json]
    items: list[Json]

    def epochs(self) -> Iterator[range]:
        starts = [0, *sorted(self.compactions), len(self.turns)]
        for start, end in zip(starts, starts[1:], strict=False):
            if start < end:
                yield range(start, end)


@dataclass
class Figure:
    name: str
    # These three are None when there is too little data.
    value: float | None
    low: float | None
    high: float | None
    samples: int
    sessions: int
    in_use: float | None


# One observation. A ratio's is its numerator and its denominator.
Sample = tuple[float, ...]
Statistic = Callable[[Sequence[Sample]], float]


def median(samples: Sequence[Sample]) -> float:
    return statistics.median(sample[0] for sample in samples)


def mean(samples: Sequence[Sample]) -> float:
    return statistics.fmean(sample[0] for sample in samples)


def ratio(samples: Sequence[Sample]) -> float:
    return sum(sample[0] for sample in samples) / max(sum(sample[1] for sample in samples), 1)


class Measurements:
    """The samples of each figure, kept apart by session."""

    def __init__(self) -> None:
        self.samples: dict[str, dict[int, list[Sample]]] = defaultdict(lambda: defaultdict(list))
        self.session = 0

    def add(self, name: str, *sample: float) -> None:
        self.samples[name][self.session].append(sample)

    def figure(self, name: str, statistic: Statistic, in_use: float | None = None) -> Figure:
        groups = list(self.samples[name].values())
        count = sum(map(len, groups))
        if len(groups) < LEAST_SESSIONS:
            return Figure(name, None, None, None, count, len(groups), in_use)
        if statistic is ratio:
            # The sums of each session give the same ratio, and are far quicker to resample.
            groups = [[tuple(map(sum, zip(*group, strict=True)))] for group in groups]
        chance = random.Random(0)
        values = []
        for _ in range(RESAMPLES):
            drawn = chance.choices(groups, k=len(groups))
            values.append(statistic([sample for group in drawn for sample in group]))
        cuts = statistics.quantiles(values, n=40)
        value = statistic([sample for group in groups for sample in group])
        return Figure(name, value, cuts[0], cuts[-1], count, len(groups), in_use)


def run(binary: Path, *arguments: str | Path) -> str:
    """The command's warnings go to standard error, and its failure ends the script."""
    ran = subprocess.run([binary, *arguments], env=harness.environment(), capture_output=True)
    if ran.returncode != 0 or arguments[0] == "sessions":
        sys.stderr.write(ran.stderr.decode())
    if ran.returncode != 0:
        raise SystemExit(2)
    return ran.stdout.decode()


def read_sessions(binary: Path, folders: Sequence[Path]) -> Iterator[Session]:
    """Oldest first, so that a fork is the one whose turns are copies."""
    places = [word for folder in folders for word in ("--dir", str(folder))]
    listed = json.loads(run(binary, "sessions", "--json", *places))["sessions"]
    seen: set[tuple[str, int, int]] = set()
    for entry in sorted(listed, key=lambda entry: (entry["started_at"] or "", entry["path"])):
        if entry["turns"] == 0:
            continue
        # A log that gives no id goes by its file's name, which picks nothing within the file.
        shares_file = sum(other["path"] == entry["path"] for other in listed) > 1
        named = [entry["path"], *(["--session", entry["id"]] if shares_file else [])]
        turns = []
        for row in map(json.loads, run(binary, "export", *named, "-f", "turns").splitlines()):
            if row["agent"] == "main":
                context, output = row["context_tokens"], row["output_tokens"]
                is_copy = row["time"] is not None and (row["time"], context, output) in seen
                seen.add((row["time"], context, output))
                turns.append(Turn(row["line"], row["model"], context, output, is_copy))
        lines = [turn.line for turn in turns]
        # Turns are matched with items by their lines, so each must have a later one than the last.
        if not turns or sorted(set(lines)) != lines:
            print(
                f"left out, as its lines do not tell its turns apart: {named[0]}", file=sys.stderr
            )
            continue
        report = json.loads(run(binary, "explain", *named, "--top=0", "--sort=cost", "--json"))
        compactions = {bisect_left(lines, found["line"]): found for found in report["compactions"]}
        items = sorted(report["items"], key=lambda item: item["line"])
        session = Session(entry["agent"], turns, compactions, items)
        give_items_to_turns(session)
        yield session


def give_items_to_turns(session: Session) -> None:
    """Codex logs a turn's usage after its output, and the other hosts with or before it."""
    lines = [turn.line for turn in session.turns]
    writer = -1
    for item in session.items:
        index = bisect_right(lines, item["line"]) - 1
        if item["source"] in ("startup", "unattributed"):
            # These have the line of the turn that measured them.
            index -= 1
        elif session.agent == "codex":
            if item["source"] in OUTPUT_SOURCES:
                writer = bisect_left(lines, item["line"])
            index = writer
        if 0 <= index < len(lines):
            session.turns[index].items.append(item)


def measure_session(session: Session, found: Measurements) -> None:
    turns = session.turns
    if not turns[0].is_copy:
        for item in session.items:
            if item["source"] == "startup" and item["line"] == turns[0].line:
                found.add("startup_tokens", item["tokens"])
    if len(turns) >= HORIZON and not turns[HORIZON - 1].is_copy:
        found.add("turns_after_50", len(turns) - HORIZON)
        found.add("share_ending_within_10", len(turns) - HORIZON < PAYBACK_TURNS)


def measure_compactions(session: Session, found: Measurements) -> None:
    turns = session.turns
    epochs = list(session.epochs())
    rereads = rereads_by_turn(turns)
    for before, after in zip(epochs, epochs[1:], strict=False):
        first = after.start
        if turns[first].is_copy or session.compactions[first]["trigger"] == "inferred":
            continue
        found.add("after_compaction_tokens", turns[first].context - turns[0].context)
        # Codex's summary is encrypted, and what it logs in its place are the prompts that it keeps.
        summaries = [item for item in turns[first - 1].items if item["source"] == "summary"]
        if summaries and session.agent != "codex":
            found.add("summary_tokens", summaries[-1]["tokens"])
        if min(len(before), len(after)) <= REGROWTH_TURNS:
            continue
        grew_before = turns[first - 1].context - turns[first - 1 - REGROWTH_TURNS].context
        grew_after = turns[first + REGROWTH_TURNS].context - turns[first].context
        found.add("regrowth_tokens", grew_after - grew_before)
        # No turn carried the calls of the last one before a compaction, so they are not listed.
        for index in range(first - 1 - REGROWTH_TURNS, first + REGROWTH_TURNS):
            name = "reread_share_before" if index < first else "reread_share_after"
            for is_reread in rereads[index]:
                found.add(name, is_reread, 1)


def rereads_by_turn(turns: Sequence[Turn]) -> list[list[bool]]:
    """For each call of each turn, whether it reads a file that an earlier call was about."""
    used: set[str] = set()
    rereads = []
    for turn in turns:
        of_turn = []
        for call in (item for item in turn.items if item["source"] == "tool_call"):
            of_turn.append(call["file"] in used and not CHANGING_TOOL.search(call["tool"] or ""))
            if call["file"]:
                used.add(call["file"])
        rereads.append(of_turn)
    return rereads


def forecast_growth(contexts: Sequence[int]) -> float:
    """Tokens a turn, as ctxrot forecasts them after an epoch's turns so far."""
    steps = [min(max(b - a, 0), MAX_STEP) for a, b in zip(contexts, contexts[1:], strict=False)]
    return (sum(steps) + PRIOR_STEPS * PRIOR_GROWTH) / (len(steps) + PRIOR_STEPS)


def measure_forecasts(session: Session, found: Measurements) -> None:
    """Compares, at each turn, the turns that were left with those that were forecast."""
    for epoch in session.epochs():
        contexts = [session.turns[index].context for index in epoch]
        last = len(contexts) - 1
        if session.compactions.get(epoch.stop, {}).get("trigger") == "auto":
            trigger = contexts[last]
        elif max(contexts) >= USUAL_TRIGGER:
            trigger = USUAL_TRIGGER
            last = next(index for index, size in enumerate(contexts) if size >= trigger)
        else:
            continue
        for index in range(1, last - LEAST_TURNS_LEFT + 1):
            room = trigger - contexts[index]
            if room <= 0 or session.turns[epoch.start + index].is_copy:
                continue
            left = last - index
            forecast = max(room // forecast_growth(contexts[: index + 1]), 1)
            found.add("forecast_error_factor", max(left / forecast, forecast / left))
            found.add("forecast_range_holds", LOW * forecast <= left <= HIGH * forecast, 1)
            # The rule of ContextSpectre's status line.
            growth = (contexts[index] - contexts[0]) / index
            if epoch.start == 0:
                growth = contexts[index] / (index + 1)
            if growth > 0:
                classic = max(room // growth, 1)
                found.add("classic_forecast_error_factor", max(left / classic, classic / left))


def family_of(model: str) -> str:
    if "gemini" in model:
        return "gemini"
    if "claude" not in model:
        return "other"
    version = re.search(r"(?<!\d)(\d)(?:[-.](\d))?(?!\d)", model)
    is_old = version is not None and (int(version[1]), int(version[2] or 0)) < (4, 7)
    return "claude_to_4_6" if is_old else "claude_from_4_7"


def measure_sizes(session: Session, found: Measurements) -> None:
    """Compares each step in context with the estimates, from bytes alone, of what it added."""
    for turn, following in zip(session.turns, session.turns[1:], strict=False):
        items = turn.items
        measured = following.context - turn.context
        # Thinking is logged without its text. Only Codex's output counts are always final.
        if session.agent == "codex":
            items = [item for item in items if item["source"] not in OUTPUT_SOURCES]
            measured -= turn.output
        sources = {item["source"] for item in items}
        is_plain_text = bool(sources) and sources <= {"reply", "tool_call", "tool_result", "notice"}
        if not is_plain_text or measured <= 0 or following.is_copy or turn.model != following.model:
            continue
        family = family_of(turn.model)
        bytes_per_token, per_item = SIZING[family]
        size = sum(item["bytes"] for item in items)
        estimate = size / bytes_per_token + per_item * len(items)
        found.add(f"size_error_{family}", abs(estimate - measured), measured)
        found.add(f"classic_size_error_{family}", abs(size / 4 - measured), measured)
        found.add(f"bytes_per_token_{family}", size, measured - per_item * len(items))


def figures(found: Measurements) -> list[Figure]:
    listed = [
        found.figure("summary_tokens", median, SUMMARY),
        found.figure("after_compaction_tokens", median, AFTER_COMPACTION),
        found.figure("regrowth_tokens", mean, REGROWTH),
        found.figure("reread_share_before", ratio),
        found.figure("reread_share_after", ratio),
        found.figure("turns_after_50", median, HORIZON),
        found.figure("share_ending_within_10", mean),
        found.figure("startup_tokens", median, USUAL_STARTUP),
        found.figure("forecast_error_factor", median),
        found.figure("classic_forecast_error_factor", median),
        found.figure("forecast_range_holds", ratio),
    ]
    for family, (bytes_per_token, _) in SIZING.items():
        listed.append(found.figure(f"bytes_per_token_{family}", ratio, bytes_per_token))
        listed.append(found.figure(f"size_error_{family}", ratio))
        listed.append(found.figure(f"classic_size_error_{family}", ratio))
    return listed


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value:.2f}"


def print_table(report: Json) -> None:
    print(f"{report['sessions']:,} sessions, {report['turns']:,} turns")
    print(f"{'figure':34}{'value':>7} {'95% interval':>16}{'in use':>7}{'n':>7}{'logs':>5}")
    for figure in (Figure(**members) for members in report["figures"]):
        found = f"{number(figure.value):>7} {number(figure.low) + ' to ' + number(figure.high):>16}"
        if figure.value is None:
            found = "too little data"
        counts = f"{figure.samples:>7,}{figure.sessions:>5}"
        print(f"{figure.name:34}{found:>24}{number(figure.in_use):>7}{counts}")
    print(f"A figure needs samples (n) from {LEAST_SESSIONS} sessions (logs).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--binary", type=Path, help="default: a release build of this checkout")
    parser.add_argument("--json", action="store_true", help="print JSON")
    arguments = parser.parse_args()
    binary = (arguments.binary or harness.release_binary()).resolve()

    found = Measurements()
    turn_count = 0
    for session in read_sessions(binary, arguments.folders):
        found.session += 1
        turn_count += sum(not turn.is_copy for turn in session.turns)
        measure_session(session, found)
        measure_compactions(session, found)
        measure_forecasts(session, found)
        measure_sizes(session, found)
    listed = [asdict(figure) for figure in figures(found)]
    report = {"sessions": found.session, "turns": turn_count, "figures": listed}
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        print_table(report)


if __name__ == "__main__":
    main()
