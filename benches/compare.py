"""Times the release binary beside ccusage on a Claude Code folder, and checks that they agree.

DIR holds `projects/`. With one transcript in it, `stats` is timed; with more, `usage` and
`sessions`. Needs npm and GNU time.
"""

import argparse
import json
import subprocess
from pathlib import Path

from harness import (
    ROOT,
    Command,
    add_binary_argument,
    chosen_binary,
    clear_cache,
    environment,
    output,
    race,
)

PEER = "ccusage@20.0.24"


def install_peer() -> Path:
    """Returns ccusage's native binary, so that Node's start-up is not held against it."""
    folder = ROOT / "target/peer"
    if not folder.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, PEER], check=True)
    binary = next(folder.glob("node_modules/@ccusage/*/bin/ccusage"))
    binary.chmod(0o755)
    return binary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--runs", type=int, default=15)
    add_binary_argument(parser)
    arguments = parser.parse_args()
    ctxrot, env = chosen_binary(arguments), environment(arguments.dir.resolve())
    peer: Command = [install_peer(), "claude", "daily", "--json", "--offline"]
    transcripts = list(arguments.dir.glob("projects/*/*.jsonl"))
    job: Command = [ctxrot, "usage", "--json"]
    if len(transcripts) == 1:
        job = [ctxrot, "stats", "--json", transcripts[0]]
    report = json.loads(output(job, env))
    cost = report["totals"]["cost_usd"] if "totals" in report else report["cost"]["total_usd"]
    contenders: dict[str, Command] = {
        f"{job[1]} --json": job,
        "  --no-mmap": [*job, "--no-mmap"],
        "  --threads 1": [*job, "--threads", "1"],
    }
    if len(transcripts) > 1:
        contenders["sessions --json"] = [ctxrot, "sessions", "--json"]

    peer_cost = json.loads(output(peer, env))["totals"]["totalCost"]
    print(f"cost: ctxrot ${cost:.6f}, ccusage ${peer_cost:.6f}")
    baseline, *timings = race([peer, *contenders.values()], env, arguments.runs, clear_cache)
    print(f"{PEER:18}{baseline}")
    for name, timing in zip(contenders, timings, strict=True):
        print(f"{name:18}{timing} {baseline.seconds / timing.seconds:6.2f}x")


if __name__ == "__main__":
    main()
