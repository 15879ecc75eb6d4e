"""Times this build beside an earlier one, on `stats` and on `usage`.

TRANSCRIPT is one large session, and DIR a Claude Code folder with many. Needs GNU time.
"""

import argparse
from pathlib import Path

from harness import Command, clear_cache, environment, race, release_binary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier_binary", type=Path)
    parser.add_argument("transcript", type=Path)
    parser.add_argument("dir", type=Path)
    parser.add_argument("--runs", type=int, default=41)
    arguments = parser.parse_args()
    binaries = [arguments.earlier_binary.resolve(), release_binary()]
    env = environment(arguments.dir.resolve())
    jobs: list[Command] = [["stats", "--json", arguments.transcript], ["usage", "--json"]]
    for job in jobs:
        commands = [[binary, *job] for binary in binaries]
        earlier, current = race(commands, env, arguments.runs, clear_cache)
        ratio = current.seconds / earlier.seconds
        print(f"{job[0]}: earlier {earlier}, now {current} {ratio:6.3f} of the time")


if __name__ == "__main__":
    main()
