"""Measures how many of the files that an agent goes back to are named by the hand-off note.

    python3 benches/handoff.py FOLDER [--binary CTXROT] [--notes FOLDER]

Each Claude Code or Codex log is cut just before each of its compactions. The files are those that
the agent had used before the cut, and used again in the 30 turns after it. They are found here from
the raw records, with nothing of ctxrot's. The exit status is 1 if the notes name under 95% of them.
"""

import argparse
import json
import posixpath
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness

Json = dict[str, Any]

TURNS_AFTER = 30
LEAST_SHARE = 0.95
MOST_CHARACTERS = 9500

FILE_TOOLS = {"Read", "Edit", "MultiEdit", "Write", "NotebookEdit"}
PATCHED = re.compile(r"\*\*\* (?:Update|Add) File: ([^\n\\]+)")
PRINTED = re.compile(
    r"""\b(?:cat|nl -ba|(?:head|tail)(?: -n)? -?\d+|sed -n ['"]?[\d,]+p['"]?) ([\w./-]+\.\w+)"""
)
WORKDIR = re.compile(r'workdir"?: ?"([^"]+)"')
LEADING_CD = re.compile(r"\s*cd ([\w./-]+)")


@dataclass
class Step:
    """What one line of a log does."""

    files: set[str]
    turn: str | None
    is_compaction: bool


def resolved(folder: str, paths: list[str]) -> set[str]:
    return {posixpath.normpath(posixpath.join(folder, path)) for path in paths}


def printed_files(script: str, folder: str) -> set[str]:
    if moved := LEADING_CD.match(script):
        folder = posixpath.join(folder, moved[1])
    return resolved(folder, PRINTED.findall(script))


def claude_step(record: Json) -> Step:
    step = Step(set(), None, record.get("subtype") == "compact_boundary")
    if record.get("type") != "assistant" or record.get("isSidechain"):
        return step
    step.turn = record["message"].get("id")
    folder = record.get("cwd", "")
    for block in record["message"]["content"]:
        arguments = block.get("input", {})
        path = arguments.get("file_path") or arguments.get("notebook_path")
        if block.get("name") in FILE_TOOLS and path:
            step.files |= resolved(folder, [path])
        elif block.get("name") == "Bash":
            step.files |= printed_files(arguments.get("command", ""), folder)
    return step


def codex_step(record: Json, folder: str) -> Step:
    payload = record["payload"]
    step = Step(set(), None, record["type"] == "compacted")
    if payload.get("type") == "token_count" and payload.get("info"):
        step.turn = json.dumps(payload["info"].get("total_token_usage"))
    if payload.get("type") in ("function_call", "custom_tool_call"):
        text = payload.get("arguments") or payload.get("input") or ""
        if workdir := WORKDIR.search(text):
            folder = workdir[1]
        step.files = resolved(folder, PATCHED.findall(text)) or printed_files(text, folder)
    return step


def steps_of(lines: list[bytes]) -> Iterator[Step]:
    folder = ""
    for line in lines:
        try:
            record = json.loads(line)
        except ValueError:
            record = {}
        if "payload" in record:
            folder = record["payload"].get("cwd") or folder
            yield codex_step(record, folder)
        else:
            yield claude_step(record)


def files_gone_back_to(steps: list[Step], cut: int) -> set[str]:
    before = {file for step in steps[:cut] for file in step.files}
    after: set[str] = set()
    turns: set[str] = set()
    for step in steps[cut:]:
        if step.turn:
            turns.add(step.turn)
        if len(turns) > TURNS_AFTER:
            break
        after |= step.files
    return before & after


def bytes_of(log: Path) -> bytes:
    if log.suffix == ".zst":
        return subprocess.run(["zstd", "-dc", log], check=True, capture_output=True).stdout
    return log.read_bytes()


def note_of(lines: list[bytes], binary: Path) -> Json:
    log = Path(harness.SCRATCH.name, "cut.jsonl")
    log.write_bytes(b"".join(lines))
    note: Json = json.loads(
        harness.output([binary, "handoff", log, "--json"], harness.environment())
    )
    if len(note["text"].encode("utf-16-le")) > 2 * MOST_CHARACTERS:
        raise SystemExit("a note is too long")
    return note


def is_named(file: str, note: Json) -> bool:
    """By its whole path, or by its path from the session's folder."""
    relative = file.removeprefix(f"{note['session']['cwd']}/")
    return f"- `{file}`" in note["text"] or f"- `{relative}`" in note["text"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--binary", type=Path)
    parser.add_argument("--notes", type=Path, help="keep the notes in this folder")
    options = parser.parse_args()
    binary = options.binary or harness.release_binary()

    compactions = wanted = named = 0
    for log in sorted(options.folder.rglob("*.jsonl*")):
        text = b"" if "subagents" in log.parts else bytes_of(log)
        if b'"compact_boundary"' not in text and b'"compacted"' not in text:
            continue
        lines = text.splitlines(keepends=True)
        steps = list(steps_of(lines))
        for cut, step in enumerate(steps):
            if not step.is_compaction or not any(earlier.turn for earlier in steps[:cut]):
                continue
            note = note_of(lines[:cut], binary)
            if options.notes:
                (options.notes / f"{log.stem}-{cut}.md").write_text(note["text"])
            compactions += 1
            for file in sorted(files_gone_back_to(steps, cut)):
                wanted += 1
                if is_named(file, note):
                    named += 1
                else:
                    print(f"missed: {log.name}, line {cut + 1}: {file}")
    if not wanted:
        raise SystemExit("no log has a compaction after which the agent went back to a file")
    print(f"{compactions} compactions: the notes name {named} of {wanted} ({named / wanted:.1%})")
    if named < LEAST_SHARE * wanted:
        raise SystemExit(1)


if __name__ == "__main__":
    main()
