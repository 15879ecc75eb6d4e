"""Writes the sample transcripts in this folder. Everything in them is made up.

Run `python3 testdata/generate.py` from the repository's root; the output is always the same.
"""

import json
import random
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import formats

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
    path.write_text("".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records))


class ClaudeLog:
    """A Claude Code transcript whose token counts follow from its text."""

    def __init__(self, model: str, startup: int, start: datetime, agent: str = "") -> None:
        self.model, self.startup, self.clock, self.agent = model, startup, start, agent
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
            "sessionId": "7c1e52d4-93ab-4f60-b7d2-5e0a8c41f9b3",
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

    def compact(self, summary: str) -> None:
        metadata = {"trigger": "manual", "preTokens": self.context}
        self.tip = None
        self.record("system", subtype="compact_boundary", compactMetadata=metadata)
        self.context = self.cached = self.startup
        self.user(summary, isCompactSummary=True)


def checkout() -> None:
    """A bug hunt with a subagent, a compaction, a lunch break, a tangent and a loop."""
    log = ClaudeLog("claude-opus-4-8", 24_000, datetime(2026, 3, 2, 7, 40, tzinfo=UTC))
    log.user("The checkout total is a cent off when a coupon and tax both apply. Find out why.")
    log.tool("Grep", {"pattern": "round_", "path": "shop"}, listing(25))
    for path, lines in [("shop/cart.py", 310), ("shop/tax.py", 180), ("shop/coupon.py", 140)]:
        log.read(path, lines)

    agent = ClaudeLog("claude-haiku-4-5-20251001", 11_000, log.clock, agent="a41d7e2")
    agent.user("List every caller of round_total.")
    for path in ["shop/invoice.py", "shop/refund.py", "shop/shipping.py"]:
        agent.read(path, 60)
    agent.say("Three callers: invoice, refund and shipping.")
    task = {"description": "Find callers of round_total"}
    log.tool("Agent", task, "Three callers: invoice, refund and shipping.", agentId=agent.agent)
    log.pytest(160, failing=3)
    log.say("Tax is rounded for each line, and the coupon on the sum, so the two disagree.")
    log.compact("The total is a cent off because tax is rounded for each line.\n" + listing(90))

    log.user("Round once, at the end, and update the tests.")
    for path, lines in [("shop/cart.py", 310), ("shop/tax.py", 180), ("tests/test_total.py", 420)]:
        log.read(path, lines)
    for failing in [5, 2, 0]:
        for path in ["shop/cart.py", "shop/tax.py", "tests/test_total.py"] * 2:
            log.edit(path)
        log.pytest(170, failing)
    log.say("Totals are now rounded once. All 170 tests pass.")

    log.clock += timedelta(minutes=95)
    log.cached = 0
    log.user("Does the billing service round the same way? Then migrate the stored invoices.")
    log.read("/home/ada/billing/src/money.py", 120)
    log.read("/home/ada/billing/src/ledger.py", 90)
    log.read("shop/cart.py", 318)
    for port in [5432, 5433, 5434]:
        error = f'psql: error: connection to server at "localhost", port {port} failed: refused'
        log.tool("Bash", {"command": "make migrate"}, error, failed=True)
    log.say("The database is not running, so I cannot migrate.")
    log.user("It is up now. Carry on, and cover refunds too.")
    log.tool("Bash", {"command": "make migrate"}, "Migrated 4,212 invoices.")
    for path, lines in [("shop/refund.py", 260), ("shop/invoice.py", 380)]:
        log.read(path, lines)
        for _ in range(7):
            log.edit(path)
    log.pytest(190)
    log.say("Invoices are migrated, and refunds round the same way. All 190 tests pass.")
    log.records.append({"type": "ai-title", "aiTitle": "Fix the one-cent checkout error"})
    write("checkout.jsonl", log.records)
    write(f"checkout/subagents/agent-{agent.agent}.jsonl", agent.records)


if __name__ == "__main__":
    checkout()
    formats.write_all()
