"""Times whole processes, in a home folder of their own."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCRATCH = tempfile.TemporaryDirectory()
Command = Sequence[str | Path]


@dataclass
class Timing:
    seconds: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:9.2f} ms {self.peak_mb:7.1f} MB"


def release_binary() -> Path:
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    return ROOT / "target/release/ctxrot"


def add_binary_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--binary", type=Path, help="time this in place of a new release build")


def chosen_binary(arguments: argparse.Namespace) -> Path:
    given: Path | None = arguments.binary
    return given.resolve() if given else release_binary()


def environment(claude_dir: Path | None = None) -> dict[str, str]:
    home = SCRATCH.name
    return {
        "HOME": home,
        "CODEX_HOME": home,
        "CLAUDE_CONFIG_DIR": str(claude_dir or home),
        "TZ": "UTC",
    }


def clear_cache() -> None:
    shutil.rmtree(Path(SCRATCH.name, ".cache"), ignore_errors=True)


def output(command: Command, env: dict[str, str]) -> bytes:
    return subprocess.run(command, env=env, check=True, capture_output=True).stdout


def seconds(command: Command, env: dict[str, str], stdin: str = os.devnull) -> float:
    paths = enumerate([stdin, os.devnull, os.devnull])
    quiet = [(os.POSIX_SPAWN_OPEN, fd, path, os.O_RDWR, 0) for fd, path in paths]
    started = time.perf_counter()
    process = os.posix_spawn(command[0], tuple(command), env, file_actions=quiet)
    if os.waitpid(process, 0)[1] != 0:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - started


def peak_mb(command: Command, env: dict[str, str]) -> float:
    """By GNU time, as a child of this process would start from this process's own peak."""
    report = Path(SCRATCH.name, "peak")
    output(["/usr/bin/time", "-f", "%M", "-o", report, *command], env)
    return int(report.read_text()) * 1024 / 1e6


def race(
    commands: Sequence[Command],
    env: dict[str, str],
    runs: int,
    prepare: Callable[[], object] = lambda: None,
) -> list[Timing]:
    """Median times. The commands take turns, so that a busy moment slows them all alike."""
    peaks = []
    for command in commands:
        prepare()
        peaks.append(peak_mb(command, env))
    samples: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, times in zip(commands, samples, strict=True):
            prepare()
            times.append(seconds(command, env))
    return [Timing(statistics.median(t), peak) for t, peak in zip(samples, peaks, strict=True)]
