"""benches/constants.py, on logs whose figures are known."""

import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

BENCHES = Path(__file__).resolve().parent.parent / "benches"
MODEL = "claude-opus-4-8"


class Log:
    """A Claude Code transcript in which each turn reads a file."""

    def __init__(self, name, day, model=MODEL):
        self.name, self.model = name, model
        self.time = datetime(2026, 3, day, tzinfo=UTC)
        self.records = []
        self.add("user", message={"role": "user", "content": "Go."})

    def add(self, kind, **members):
        self.time += timedelta(seconds=5)
        parent = self.records[-1]["uuid"] if self.records else None
        self.records.append(
            {"type": kind, "uuid": f"{self.name}-{len(self.records)}", "parentUuid": parent}
            | {"sessionId": self.name, "cwd": "/shop", "timestamp": self.time.isoformat()}
            | members
        )

    def turn(self, context, file, growth):
        """The call and its result have 2 bytes for each token of `growth`, less their framing."""
        call = f"{self.name}-call-{len(self.records)}"
        arguments = {"file_path": file}
        block = {"type": "tool_use", "id": call, "name": "Read", "input": arguments}
        usage = {"input_tokens": context, "output_tokens": 30}
        message = {"id": call, "model": self.model, "role": "assistant", "stop_reason": "tool_use"}
        self.add("assistant", message=message | {"content": [block], "usage": usage})
        size = 2 * (growth - 24) - len(json.dumps(arguments, separators=(",", ":")))
        result = {"type": "tool_result", "tool_use_id": call, "content": "x" * size}
        self.add("user", message={"role": "user", "content": [result]})

    def write(self, folder):
        path = folder / f"{self.name}.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in self.records))
        return path


def compacted(name, day):
    """40 turns that add 1,000 tokens each, a compaction, and 25 turns that add 1,500."""
    log = Log(name, day)
    for index in range(40):
        log.turn(30_000 + 1000 * index, f"/shop/{index}.rs", 1000)
    log.add("system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
    log.add("user", isCompactSummary=True, message={"role": "user", "content": "s" * 4440})
    for index in range(25):
        # The first five read files of the first epoch again.
        log.turn(38_000 + 1500 * index, f"/shop/{index if index < 5 else 100 + index}.rs", 1500)
    return log


@pytest.fixture
def measure(tmp_path, binary):
    def run(*flags):
        script = [sys.executable, BENCHES / "constants.py", tmp_path, "--binary", binary]
        return subprocess.check_output([*script, *flags], text=True)

    return run


def test_the_figures_are_those_of_the_logs_and_a_fork_adds_none(tmp_path, measure):
    for day in range(1, 6):
        compacted(f"own-{day}", day).write(tmp_path)
    compacted("fork", 1).write(tmp_path)
    report = json.loads(measure("--json"))
    figures = {figure["name"]: figure for figure in report["figures"]}
    assert report["turns"] == 5 * 65
    for name, value, samples in [
        ("summary_tokens", 4440 / 2.22 + 12, 5),
        ("after_compaction_tokens", 8000, 5),
        ("regrowth_tokens", 20 * 500, 5),
        ("reread_share_before", 0, 100),
        ("reread_share_after", 5 / 20, 100),
        ("turns_after_50", 15, 5),
        ("share_ending_within_10", 0, 5),
        ("forecast_error_factor", 1, 5 * 29),
        ("forecast_range_holds", 1, 5 * 29),
        ("bytes_per_token_claude_from_4_7", 2, 5 * 63),
        ("size_error_claude_from_4_7", (1 - 2 / 2.22) * (1 - 63 * 24 / 75_000), 5 * 63),
    ]:
        assert figures[name]["value"] == pytest.approx(value), name
        assert figures[name]["samples"] == samples, name
    assert figures["size_error_gemini"]["value"] is None


def test_too_few_sessions_give_no_figure(tmp_path, measure):
    compacted("only", 1).write(tmp_path)
    assert all(figure["value"] is None for figure in json.loads(measure("--json"))["figures"])
    assert "too little data" in measure()


@pytest.mark.parametrize(
    "model", [MODEL, "claude-opus-4-6", "claude-sonnet-4-20250514", "gpt-5.5", "gemini-2.5-pro"]
)
def test_the_scripts_formulas_are_the_binarys(tmp_path, ctxrot, monkeypatch, model):
    monkeypatch.syspath_prepend(BENCHES)
    import constants

    contexts = [20_000, 20_300, 29_000, 28_000, 30_000]
    log = Log("one", 1, model)
    for context in contexts:
        log.turn(context, "/shop/a.rs", 5000)
    path = log.write(tmp_path)
    forecast = json.loads(ctxrot("stats", path, "--json"))["forecast"]
    assert forecast["growth_per_turn"] == pytest.approx(constants.forecast_growth(contexts))

    result = json.loads(ctxrot("show", path, str(len(log.records)), "--json"))["items"][-1]
    bytes_per_token, per_item = constants.SIZING[constants.family_of(model)]
    assert result["tokens"] == pytest.approx(result["bytes"] / bytes_per_token + per_item, abs=1)
