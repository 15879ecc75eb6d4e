"""Writes the sample transcripts in this folder. Everything in them is made up.

Run `python3 testdata/generate.py` from the repository's root; the output is always the same.
"""

from datetime import UTC, datetime, timedelta

import formats
import guide
from claude_log import ClaudeLog, listing, write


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
    guide.write_all()
