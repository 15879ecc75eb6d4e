"""Times the release binary beside ccusage on a Claude Code folder, and checks that they agree.

DIR holds `projects/`. With one transcript in it, `stats` is timed. Needs npm and GNU time.
"""

import argparse
import json
import subprocess
from pathlib import Path

from harness import ROOT, Command, environment, output, race, release_binary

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
    arguments = parser.parse_args()
    ctxrot, env = release_binary(), environment(arguments.dir.resolve())
    peer: Command = [install_peer(), "claude", "daily", "--json", "--offline"]
    transcript = max(arguments.dir.glob("projects/*/*.jsonl"), key=lambda path: path.stat().st_size)

    stats: Command = [ctxrot, "stats", "--json", transcript]
    cost = json.loads(output(stats, env))["cost"]["total_usd"]
    contenders: dict[str, Command] = {
        "stats --json": stats,
        "  --no-mmap": [*stats, "--no-mmap"],
        "  --threads 1": [*stats, "--threads", "1"],
    }

    peer_cost = json.loads(output(peer, env))["totals"]["totalCost"]
    print(f"cost: ctxrot ${cost:.6f}, ccusage ${peer_cost:.6f}")
    baseline, *timings = race([peer, *contenders.values()], env, arguments.runs)
    print(f"{PEER:18}{baseline}")
    for name, timing in zip(contenders, timings, strict=True):
        print(f"{name:18}{timing} {baseline.seconds / timing.seconds:6.2f}x")


if __name__ == "__main__":
    main()
