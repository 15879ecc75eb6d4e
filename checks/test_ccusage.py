"""Holds `usage` to ccusage on real transcripts. CCUSAGE_BIN names the peer."""

import json
import os
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif("REFERENCE_DATA" not in os.environ, reason="needs REFERENCE_DATA")
BUCKETS = {
    "input_tokens": "inputTokens",
    "output_tokens": "outputTokens",
    "cache_read_tokens": "cacheReadTokens",
    "cache_write_tokens": "cacheCreationTokens",
}


@pytest.fixture
def both(tmp_path):
    corpus = Path(os.environ["REFERENCE_DATA"], "corpus").resolve()
    (tmp_path / ".gemini").symlink_to(corpus / "gemini")
    env = {"HOME": tmp_path, "CLAUDE_CONFIG_DIR": corpus / "claude", "CODEX_HOME": corpus / "codex"}

    def report(program, *arguments):
        command = [Path(os.environ[program]).resolve(), *arguments, "--json", "--timezone", "UTC"]
        return json.loads(subprocess.check_output(command, env=env, cwd=tmp_path))

    return lambda agent: (
        report("CTXROT_BIN", "usage", "--agent", agent),
        report("CCUSAGE_BIN", agent, "daily", "--offline"),
    )


def test_claude_code_agrees_day_by_day(both):
    ours, theirs = both("claude")
    assert [row["key"] for row in ours["rows"]] == [day["date"] for day in theirs["daily"]]
    for row, day in zip(ours["rows"], theirs["daily"], strict=True):
        assert [row[name] for name in BUCKETS] == [day[name] for name in BUCKETS.values()]
        assert row["cost_usd"] == pytest.approx(day["totalCost"])


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_other_agents_agree_on_total_tokens(both, agent):
    ours, theirs = both(agent)
    assert sum(ours["totals"][name] for name in BUCKETS) == theirs["totals"]["totalTokens"] > 0
