"""Times `usage` and `sessions` with an empty cache, and again after one session has grown.

HISTORY is a folder of uncompressed transcripts, which is copied. A turn is appended to its median
and to its largest Claude Code session. The status line is timed with and without a weekly budget.
"""

import argparse
import json
import shutil
import statistics
import time
from datetime import UTC, datetime
from pathlib import Path

from harness import (
    SCRATCH,
    Command,
    add_binary_argument,
    chosen_binary,
    clear_cache,
    environment,
    output,
    seconds,
)
from live import Agent

# A log that changed more recently than 25 ms ago is read, but is given no summary.
SETTLING_SECONDS = 0.05


def claude_logs(history: Path) -> list[Path]:
    """From the smallest to the largest."""
    logs = [log for log in history.glob("**/projects/*/*.jsonl") if log.stat().st_size > 0]
    if not logs:
        raise SystemExit(f"{history}: no projects/*/*.jsonl is in it")
    return sorted(logs, key=lambda log: log.stat().st_size)


def grow(agent: Agent) -> None:
    agent.turn()
    time.sleep(SETTLING_SECONDS)


def time_repeat(job: Command, agent: Agent, runs: int) -> str:
    """The three kinds of run take turns, so that a busy moment slows them all alike."""
    env = environment()
    without_cache = env | {"CTXROT_CACHE_DIR": "/dev/null"}
    samples: list[list[float]] = [[], [], []]
    for _ in range(runs):
        samples[0].append(seconds(job, without_cache))
        clear_cache()
        samples[1].append(seconds(job, env))
        grow(agent)
        samples[2].append(seconds(job, env))
    if output(job, env) != output(job, without_cache):
        raise SystemExit(f"the cache changes the output of {job}")
    uncached, first, again = (statistics.median(times) * 1000 for times in samples)
    return (
        f"no cache {uncached:7.1f} ms, first {first:7.1f} ms, "
        f"again {again:6.1f} ms, which is {again / first:.3f} of the first"
    )


def time_status_line(line: Command, agent: Agent, runs: int) -> str:
    env = environment()
    with_budget: Command = [*line, "--weekly-budget", "200"]
    clear_cache()
    filling_runs = 1
    while json.loads(output(with_budget, env))["week_spent_usd"] is None:
        filling_runs += 1
    samples: list[list[float]] = [[], []]
    for _ in range(runs):
        for command, times in zip([line, with_budget], samples, strict=True):
            grow(agent)
            times.append(seconds(command, env))
    plain, budgeted = (statistics.median(times) * 1000 for times in samples)
    return f"{plain:.1f} ms, and {budgeted:.1f} ms with a budget, first shown in run {filling_runs}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path)
    add_binary_argument(parser)
    parser.add_argument("--runs", type=int, default=21)
    arguments = parser.parse_args()
    ctxrot = chosen_binary(arguments)
    copy = Path(SCRATCH.name, "history")
    shutil.copytree(arguments.history, copy, copy_function=shutil.copy)
    logs = claude_logs(copy)
    # One present for all runs lets their outputs be compared.
    flags: Command = ["--json", "--dir", copy, "--now", datetime.now(UTC).isoformat()]
    for log in dict.fromkeys([logs[len(logs) // 2], logs[-1]]):
        agent = Agent(log)
        grow(agent)
        print(f"A session of {log.stat().st_size / 1e6:.1f} MB grows")
        for command in ("usage", "sessions"):
            print(f"  {command:11}{time_repeat([ctxrot, command, *flags], agent, arguments.runs)}")
        line: Command = [ctxrot, "statusline", "--path", log, *flags]
        print(f"  statusline {time_status_line(line, agent, arguments.runs)}", flush=True)


if __name__ == "__main__":
    main()
