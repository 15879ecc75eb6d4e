"""Replays Claude Code transcripts through `ctxrot hook`, and counts the messages that each gets."""

import argparse
import json
import statistics
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import SCRATCH, environment, release_binary

LONG_TURNS = 50
KINDS = {"Carrying": "advice", "The cache": "cold context", "same error": "loop"}


@dataclass
class Replayed:
    turns: int
    messages: list[str]


def record_of(line: bytes) -> Any:
    """A damaged line goes into the log all the same, and brings no event."""
    try:
        return json.loads(line)
    except ValueError:
        return {}


def blocks_of(record: dict[str, Any]) -> list[dict[str, Any]]:
    content = record.get("message", {}).get("content", [])
    return content if isinstance(content, list) else [{"type": "text", "text": content}]


def events_before(record: dict[str, Any], tools: dict[str, str]) -> list[dict[str, Any]]:
    """What the client runs its hooks for before it logs this record. A successful tool is left
    out, since by default it gets no message of its own."""
    if record.get("type") != "user" or record.get("isMeta") or record.get("isCompactSummary"):
        return []
    results = [block for block in blocks_of(record) if block.get("type") == "tool_result"]
    if not results:
        return [{"hook_event_name": "UserPromptSubmit", "prompt": "..."}]
    events = []
    for result in results:
        if result.get("is_error"):
            call = result["tool_use_id"]
            failure = {
                "tool_name": tools.get(call),
                "tool_use_id": call,
                "error": result["content"],
            }
            events.append({"hook_event_name": "PostToolUseFailure"} | failure)
    return events


def replay(ctxrot: Path, source: Path) -> Replayed:
    log = Path(SCRATCH.name, source.name)
    replayed, tools, responses = Replayed(0, []), dict[str, str](), set[str]()

    def run_hook(event: dict[str, Any], now: str) -> None:
        command = [str(ctxrot), "hook", "--now", now]
        given = json.dumps(event | {"transcript_path": str(log)}).encode()
        ran = subprocess.run(
            command, input=given, env=environment(), capture_output=True, check=True
        )
        if ran.stdout:
            replayed.messages.append(ran.stdout.decode())

    replied_at = None
    with log.open("wb", buffering=0) as growing:
        for line in source.read_bytes().splitlines(keepends=True):
            record = record_of(line)
            is_main = not record.get("isSidechain")
            for event in events_before(record, tools) if is_main else []:
                if replied_at and event["hook_event_name"] == "UserPromptSubmit":
                    run_hook({"hook_event_name": "Stop"}, replied_at)
                    replied_at = None
                run_hook(event, record["timestamp"])
            growing.write(line)
            if is_main and record.get("type") == "assistant":
                responses.add(record["message"].get("id"))
                replied_at = record["timestamp"]
                tools |= {
                    block["id"]: block["name"] for block in blocks_of(record) if "input" in block
                }
    if replied_at:
        run_hook({"hook_event_name": "Stop"}, replied_at)
    log.unlink()
    replayed.turns = len(responses)
    return replayed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, help="a `projects` folder, uncompressed")
    parser.add_argument("--binary", type=Path)
    arguments = parser.parse_args()
    ctxrot = arguments.binary or release_binary()
    sessions = [replay(ctxrot, log) for log in sorted(arguments.projects.glob("*/*.jsonl"))]
    counts = [len(session.messages) for session in sessions]
    print(f"{len(sessions)} sessions, {counts.count(0)} with no message")
    print(f"messages: {sum(counts)}, median {statistics.median(counts)}, most {max(counts)}")
    messages = [message for session in sessions for message in session.messages]
    print(
        dict(Counter(kind for text in messages for words, kind in KINDS.items() if words in text))
    )
    spacings = [s.turns / len(s.messages) for s in sessions if s.turns >= LONG_TURNS and s.messages]
    print(f"from {LONG_TURNS} turns on, at most one in {min(spacings, default=0):.0f} turns")


if __name__ == "__main__":
    main()
