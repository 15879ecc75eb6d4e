"""Times the status line, the hook and `watch` on a growing copy of a Claude Code log, on Linux."""

import argparse
import fcntl
import json
import os
import pty
import select
import shutil
import statistics
import struct
import subprocess
import termios
import time
import uuid
from pathlib import Path

from harness import (
    SCRATCH,
    Command,
    add_binary_argument,
    chosen_binary,
    clear_cache,
    environment,
    race,
    seconds,
)


class Agent:
    """Appends turns to a log, each with a larger context than the last."""

    def __init__(self, log: Path) -> None:
        self.log, self.context = log, 100_000
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - 4_000_000))
            last = next(line for line in reversed(file.readlines()) if b'"parentUuid"' in line)
        record = json.loads(last)
        self.session, self.parent = record["sessionId"], record["uuid"]

    def turn(self) -> None:
        self.context += 1000
        name = str(uuid.uuid4())
        usage = {"input_tokens": 0, "cache_read_input_tokens": self.context, "output_tokens": 9}
        message = {"id": name, "model": "claude-sonnet-4-5", "content": [], "usage": usage}
        record = {"type": "assistant", "uuid": name, "parentUuid": self.parent, "message": message}
        with self.log.open("a") as file:
            print(json.dumps(record | {"sessionId": self.session}), file=file)
        self.parent = name


def drain(screen: int, wait: float) -> None:
    while select.select([screen], [], [], wait)[0]:
        os.read(screen, 1 << 16)


def time_watch(ctxrot: Path, agent: Agent) -> None:
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 100, 0, 0))
    command: Command = [ctxrot, "watch", agent.log]
    env = environment() | {"TERM": "xterm"}
    watch = subprocess.Popen(command, env=env, stdin=terminal, stdout=terminal)
    try:
        time.sleep(1)
        delays = []
        for _ in range(20):
            drain(screen, 0.2)
            agent.turn()
            started = time.perf_counter()
            select.select([screen], [], [], 5)
            delays.append((time.perf_counter() - started) * 1000)
        print(f"watch redraws in {statistics.median(delays):.1f} ms, at worst {max(delays):.1f}")
        for _ in range(2):
            pages = int(Path(f"/proc/{watch.pid}/statm").read_text().split()[1])
            print(f"watch, idle: {pages * os.sysconf('SC_PAGE_SIZE') / 1e6:.1f} MB")
            time.sleep(5)
    finally:
        watch.kill()
        watch.wait()


def time_hook(ctxrot: Path, agent: Agent) -> None:
    """Each command gets its host's input, and finds one more turn than the last did."""
    inputs = {"statusline": "Status", "hook": "Stop", "hook, after a tool": "PostToolUse"}
    samples: dict[str, list[float]] = {name: [] for name in inputs}
    given = Path(SCRATCH.name, "input.json")
    for _ in range(200):
        for name, event in inputs.items():
            given.write_text(
                json.dumps({"transcript_path": str(agent.log), "hook_event_name": event})
            )
            agent.turn()
            samples[name].append(seconds([ctxrot, name.split(",")[0]], environment(), str(given)))
    status_line = statistics.median(samples["statusline"])
    for name, times in samples.items():
        median = statistics.median(times)
        print(f"{name:22}{median * 1000:9.2f} ms {median / status_line:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcript", type=Path)
    add_binary_argument(parser)
    arguments = parser.parse_args()
    ctxrot, env = chosen_binary(arguments), environment()
    agent = Agent(Path(shutil.copy(arguments.transcript, SCRATCH.name)))
    line: Command = [ctxrot, "statusline", "--format", "plain", "--path", agent.log]
    print(f"status line, no cache {race([line], env, 5, clear_cache)[0]}")
    empty, start, warm = race([["/bin/true"], [ctxrot, "--version"], line], env, 301, agent.turn)
    print(f"an empty process      {empty}")
    print(f"--version             {start} {(start.seconds - empty.seconds) * 1000:.2f} ms more")
    print(f"status line, new turn {warm} {warm.seconds / empty.seconds:.2f}x")
    time_hook(ctxrot, agent)
    time_watch(ctxrot, agent)


if __name__ == "__main__":
    main()
