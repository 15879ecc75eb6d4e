"""Times `audit` beside `sessions`, on a history and on ten times as much, and tries its advice on
sessions that it has not seen. The history is a folder of uncompressed transcripts."""

import argparse
import json
import random
import re
import shutil
import statistics
from pathlib import Path
from typing import Any

from harness import SCRATCH, clear_cache, environment, output, race, release_binary

EVERYTHING = ["--since", "2000-01-01", "--json"]
COPIES = 10
# The last digit of a UUID, and the start of the id of a response or a request.
IDS = re.compile(rb'(?<=-[0-9a-f]{4}-[0-9a-f]{11})[0-9a-f](?=")|(?<="msg_)|(?<="req_)|(?<="resp_)')


def multiplied(history: Path) -> Path:
    """Copies of the history under fresh ids, so that none is taken for a fork of another."""
    folder = Path(SCRATCH.name, "multiplied")
    for log in history.rglob("*.jsonl"):
        pieces = IDS.split(log.read_bytes())
        for copy in range(COPIES):
            path = folder / str(copy) / log.relative_to(history)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(str(copy).encode().join(pieces))
    return folder


def time_beside_sessions(ctxrot: Path, name: str, history: Path, runs: int) -> float:
    commands = [
        [ctxrot, command, "--dir", history, *EVERYTHING] for command in ("audit", "sessions")
    ]
    audit, sessions = race(commands, environment(), runs, clear_cache)
    spent = json.loads(output(commands[0], environment()))["period"]["cost_usd"]
    ratio = audit.seconds / sessions.seconds
    print(f"{name}, ${spent:,.0f}: audit {audit}, sessions {sessions}, {ratio:.2f}x", flush=True)
    return audit.seconds


def folder_of(name: str, logs: list[Path]) -> Path:
    folder = Path(SCRATCH.name, name)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for log in logs:
        (folder / log.name).symlink_to(log.resolve())
    return folder


def report(ctxrot: Path, *arguments: str | Path) -> Any:
    return json.loads(output([ctxrot, *arguments], environment()))


def try_on_halves(ctxrot: Path, history: Path, splits: int) -> None:
    """Takes the point of compaction that one half is advised, and reads its saving on the other."""
    listed = report(ctxrot, "sessions", "--dir", history, "--json")["sessions"]
    logs = sorted({Path(row["path"]) for row in listed})
    shares_of_bill, shares_of_best, changes_claimed = [], [], 0
    for seed in range(splits):
        shuffled = random.Random(seed).sample(logs, len(logs))
        halves = [folder_of("a", shuffled[::2]), folder_of("b", shuffled[1::2])]
        seen, unseen = (report(ctxrot, "audit", "--dir", half, *EVERYTHING) for half in halves)
        point = next(found["compact_at"] for found in seen["findings"] if found["compact_at"])
        curve = {row["compact_at"]: row["saving_usd"] for row in unseen["compaction_sweep"]}
        shares_of_bill.append(curve[point] / unseen["period"]["cost_usd"])
        shares_of_best.append(curve[point] / max(curve.values()))
        for measure in report(ctxrot, "compare", *halves, "--json")["measures"]:
            if measure["name"] == "cost_per_turn_usd" and measure["verdict"] != "no_clear_change":
                changes_claimed += 1
    print(f"The advice saved on the other half in {sum(s > 0 for s in shares_of_bill)} of {splits}")
    for name, shares in [("its bill", shares_of_bill), ("its best saving", shares_of_best)]:
        print(f"  of {name}: median {statistics.median(shares):.0%}, least {min(shares):.0%}")
    print(f"compare claimed a change in cost per turn in {changes_claimed} of {splits}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("history", type=Path)
    parser.add_argument("--splits", type=int, default=100)
    arguments = parser.parse_args()
    ctxrot = release_binary()
    once = time_beside_sessions(ctxrot, "The history", arguments.history, 21)
    tenfold = time_beside_sessions(ctxrot, "Ten copies", multiplied(arguments.history), 5)
    print(f"Ten copies take {tenfold / once:.1f} times as long")
    try_on_halves(ctxrot, arguments.history, arguments.splits)


if __name__ == "__main__":
    main()
