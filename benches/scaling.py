"""Times each command on an input, and on one ten times as large. The ratio should be near 10."""

import argparse
import json
import random
from pathlib import Path

from harness import SCRATCH, Command, clear_cache, environment, race, release_binary

# Each is followed by the transcript.
COMMANDS = [
    "stats --json",
    "explain --json",
    "simulate --json",
    "analyze --json",
    "check --max-cost 1000000",
    "tail --no-follow --json",
    "statusline --path",
    "clean --json",
    "export",
    "report",
]
# Each is followed by `--dir` and the transcript's folder.
FOLDER_COMMANDS = ["usage --json", "sessions --json", "continuity --json"]


def recorded_run(calls: int) -> Path:
    """A native export whose completions are 150 random words each."""
    draw, words = random.Random(1), [f"word{number}" for number in range(5000)]
    replies = (" ".join(draw.choices(words, k=150)) for _ in range(calls))
    tokens = {"prompt_tokens": 1000, "completion_tokens": 200}
    rows = [{"seq": n, "completion": text} | tokens for n, text in enumerate(replies, 1)]
    path = Path(SCRATCH.name, f"{calls}.jsonl")
    run = {"ctxrot_version": "0.1.2", "session": {"id": "run"}, "lm_calls": rows}
    path.write_text(json.dumps(run) + "\n")
    return path


def compare(name: str, command: Command, inputs: list[Path]) -> None:
    small, large = race([[*command, path] for path in inputs], environment(), 3, clear_cache)
    print(f"{name:26}{small} {large} {large.seconds / small.seconds:5.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path, nargs=2, help="Claude Code logs, a folder each")
    transcripts, ctxrot = parser.parse_args().transcripts, release_binary()
    runs = [recorded_run(2000), recorded_run(20000)]
    compare("analyze, 2,000 calls", [ctxrot, "analyze", "--json"], runs)
    for name in COMMANDS:
        compare(name, [ctxrot, *name.split()], transcripts)
    for name in FOLDER_COMMANDS:
        compare(name, [ctxrot, *name.split(), "--dir"], [path.parent for path in transcripts])


if __name__ == "__main__":
    main()
