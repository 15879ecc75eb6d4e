"""Builds made-up Claude Code transcripts, for `generate.py`."""

import gzip
import json
import random
import uuid
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HERE = Path(__file__).parent
PROJECT = "/home/ada/shop"
NOUNS = ["cart", "coupon", "invoice", "line", "price", "refund", "shipping", "tax", "total"]
VERBS = ["apply", "check", "load", "merge", "round", "split"]
rng = random.Random(2026)


def listing(lines: int) -> str:
    def statement() -> str:
        target, source, verb = rng.choice(NOUNS), rng.choice(NOUNS), rng.choice(VERBS)
        return f"    {target}_cents = {verb}_{source}(order.{source}, currency)"

    return "\n".join(f"{number}\t{statement()}" for number in range(1, lines + 1))


def test_run(tests: int, failing: int) -> str:
    def line(number: int) -> str:
        name = f"tests/test_{rng.choice(NOUNS)}.py::test_{rng.choice(VERBS)}_{number}"
        return f"{name} {'FAILED' if number < failing else 'PASSED'}"

    return "\n".join([*map(line, range(tests)), f"{failing} failed, {tests - failing} passed"])


def write(name: str, records: list[Json]) -> None:
    path = HERE / name
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    if path.suffix == ".gz":
        path.write_bytes(gzip.compress(text.encode(), mtime=0))
    else:
        path.write_text(text)


class ClaudeLog:
    """A Claude Code transcript whose token counts follow from its text."""

    def __init__(self, model: str, startup: int, start: datetime, agent: str = "") -> None:
        self.model, self.startup, self.clock, self.agent = model, startup, start, agent
        self.session = "7c1e52d4-93ab-4f60-b7d2-5e0a8c41f9b3"
        self.records: list[Json] = []
        self.tip: str | None = None
        self.context, self.cached = startup, 0

    def record(self, kind: str, **members: Any) -> None:
        self.clock += timedelta(seconds=rng.randint(2, 14))
        own = str(uuid.UUID(int=rng.getrandbits(128), version=4))
        envelope = {
            "parentUuid": self.tip,
            "isSidechain": bool(self.agent),
            "cwd": PROJECT,
            "sessionId": self.session,
            "version": "2.1.180",
            "type": kind,
            "uuid": own,
            "timestamp": self.clock.isoformat().replace("+00:00", ".000Z"),
        }
        self.records.append(envelope | ({"agentId": self.agent} if self.agent else {}) | members)
        self.tip = own

    def user(self, content: str | list[Json], **members: Any) -> None:
        self.context += int(len(json.dumps(content)) / rng.uniform(2.1, 2.5))
        self.record("user", message={"role": "user", "content": content}, **members)

    def assistant(self, block: Json, thinking: int = 0) -> None:
        output = len(json.dumps(block)) // 2 + thinking
        usage = {
            "input_tokens": 2,
            "cache_creation_input_tokens": self.context - self.cached,
            "cache_read_input_tokens": self.cached,
            "output_tokens": output,
        }
        message = {
            "model": self.model,
            "id": f"msg_{rng.getrandbits(80):020x}",
            "role": "assistant",
            "stop_reason": "tool_use" if block["type"] == "tool_use" else "end_turn",
            "usage": usage,
        }
        thought = (
            [{"type": "thinking", "thinking": "", "signature": "c2FtcGxl"}] if thinking else []
        )
        for part in [*thought, block]:
            self.record("assistant", message=message | {"content": [part]})
        self.cached, self.context = self.context, self.context + output

    def say(self, text: str) -> None:
        self.assistant({"type": "text", "text": text}, thinking=rng.randint(200, 900))

    def tool(
        self, name: str, arguments: Json, result: str, failed: bool = False, **copy: str
    ) -> None:
        call = f"toolu_{rng.getrandbits(80):020x}"
        block = {"type": "tool_use", "id": call, "name": name, "input": arguments}
        self.assistant(block, thinking=rng.choice([0, 0, rng.randint(600, 5200)]))
        content = {
            "type": "tool_result",
            "tool_use_id": call,
            "content": result,
            "is_error": failed,
        }
        self.user([content], toolUseResult=copy or {"stdout": result[:400]})

    def read(self, path: str, lines: int) -> None:
        self.tool(
            "Read", {"file_path": path if path[0] == "/" else f"{PROJECT}/{path}"}, listing(lines)
        )

    def edit(self, path: str) -> None:
        change = {
            "file_path": f"{PROJECT}/{path}",
            "old_string": listing(4),
            "new_string": listing(7),
        }
        self.tool("Edit", change, f"The file {path} has been updated.")

    def pytest(self, tests: int, failing: int = 0) -> None:
        self.tool("Bash", {"command": "pytest -v tests/"}, test_run(tests, failing), failing > 0)

    def compact(self, summary: str, trigger: str = "manual") -> None:
        metadata = {"trigger": trigger, "preTokens": self.context}
        self.tip = None
        self.record("system", subtype="compact_boundary", compactMetadata=metadata)
        self.context = self.cached = self.startup
        self.user(summary, isCompactSummary=True)
