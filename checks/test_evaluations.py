"""ctxrot against the real Harbor and mini-swe-agent. EVALUATIONS_PYTHON has both installed."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from conformance.sandbox import SYSTEM_PATH, sealed

CHECKS = Path(__file__).resolve().parent
PYTHON = os.environ.get("EVALUATIONS_PYTHON", "")
Ctxrot = Callable[..., bytes]

pytestmark = pytest.mark.skipif(not PYTHON, reason="EVALUATIONS_PYTHON is not set")


def run_sealed(home: Path, script: str, *arguments: str) -> None:
    env = {
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "CODEX_HOME": str(home / ".codex"),
        "PATH": SYSTEM_PATH,
        "PYTHONPATH": str(CHECKS),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    command = sealed([PYTHON, str(CHECKS / "evaluations" / script), *arguments])
    subprocess.run(command, env=env, cwd=home, check=True, timeout=300)


@pytest.mark.parametrize(
    ("host", "sample"), [("claude", "checkout.jsonl"), ("codex", "formats/codex.jsonl")]
)
def test_a_converted_log_has_its_tokens_and_counts_once(
    ctxrot: Ctxrot, tmp_path: Path, host: str, sample: str
) -> None:
    agent = tmp_path / "job/task__1/agent"
    logs = agent / "sessions/logs"
    logs.mkdir(parents=True)
    native = shutil.copy(CHECKS.parent / "testdata" / sample, logs)
    run_sealed(tmp_path, "convert.py", host, str(agent), str(logs))

    expected = json.loads(ctxrot("stats", native, "--json"))
    converted = json.loads(ctxrot("stats", agent / "trajectory.json", "--json"))
    assert converted["usage"] == expected["usage"]
    assert converted["context"]["tokens"] == expected["context"]["tokens"]
    sessions = json.loads(ctxrot("sessions", "--dir", "job", "--json"))["sessions"]
    assert [session["agent"] for session in sessions] == ["atif"]


@pytest.mark.parametrize(
    ("model", "model_class"),
    [("openai/gpt-5", "litellm"), ("anthropic/claude-opus-4-6", "litellm")],
)
def test_a_mini_swe_agent_run_has_the_servers_tally(
    ctxrot: Ctxrot, tmp_path: Path, model: str, model_class: str
) -> None:
    run_sealed(tmp_path, "run_mini.py", model, model_class)

    tally = json.loads((tmp_path / "tally.json").read_text())
    stats = json.loads(ctxrot("stats", "run.traj.json", "--json"))
    assert {name.removesuffix("_tokens"): count for name, count in stats["usage"].items()} == tally
    assert not stats["cost"]["lower_bound"]
    assert stats["session"]["terminal_state"] == "completed"
    assert stats["loops"][0]["repeats"] == 3
