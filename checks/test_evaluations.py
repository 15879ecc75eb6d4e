"""ctxrot against the real Harbor and mini-swe-agent. EVALUATIONS_PYTHON has both installed.

With REFERENCE_DATA set, its real transcripts are converted too.
"""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import pytest
from conformance.sandbox import SYSTEM_PATH, sealed

CHECKS = Path(__file__).resolve().parent
PYTHON = os.environ.get("EVALUATIONS_PYTHON", "")
Ctxrot = Callable[..., bytes]

CHECKOUT = CHECKS.parent / "testdata/checkout.jsonl"
# The sample's summary lacks the client's opening, which is all that marks one after conversion.
SAMPLE_SUMMARY = "The total is a cent off because tax is rounded for each line."
SUMMARY_OPENING = "This session is being continued from a previous conversation"

CLAUDE_LOGS = [CHECKOUT]
CODEX_LOGS = [CHECKS.parent / "testdata/formats/codex.jsonl"]
if "REFERENCE_DATA" in os.environ:
    CORPUS = Path(os.environ["REFERENCE_DATA"], "corpus").resolve()
    CLAUDE_LOGS += sorted(CORPUS.glob("**/claude/projects/*/*-*-*-*-*.jsonl"))
    CODEX_LOGS += sorted(CORPUS.glob("**/rollout-*.jsonl"))

# Harbor drops attachments and Codex's summaries, so their tokens move between these sources.
HOST_SOURCES = {"startup", "notice", "summary", "unattributed"}
MOST_POINTS_MOVED = 7

pytestmark = pytest.mark.skipif(not PYTHON, reason="EVALUATIONS_PYTHON is not set")


def run_sealed(home: Path, script: str, *arguments: str) -> None:
    env = {
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        "CODEX_HOME": str(home / ".codex"),
        "PATH": SYSTEM_PATH,
        "PYTHONPATH": str(CHECKS),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    }
    command = sealed([PYTHON, str(CHECKS / "evaluations" / script), *arguments])
    subprocess.run(command, env=env, cwd=home, check=True, timeout=300)


def convert(home: Path, host: str, logs: list[Path]) -> dict[Path, Path]:
    """Gives each log a trial in `home/job`, and returns the trials' `agent` folders."""
    agents = {}
    for number, log in enumerate(logs):
        agent = home / f"job/{host}-{number}__x/agent"
        (agent / "sessions").mkdir(parents=True)
        text = log.read_text()
        if log == CHECKOUT:
            text = text.replace(SAMPLE_SUMMARY, f"{SUMMARY_OPENING}. {SAMPLE_SUMMARY}")
        (agent / "sessions" / log.name).write_text(text)
        if log.with_suffix("").is_dir():
            shutil.copytree(log.with_suffix(""), agent / "sessions" / log.stem)
        agents[log] = agent
    run_sealed(home, "convert.py", host, *map(str, agents.values()))
    return agents


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    home = tmp_path_factory.mktemp("harbor")
    return home, convert(home, "claude", CLAUDE_LOGS) | convert(home, "codex", CODEX_LOGS)


def without_what_harbor_drops(log: Path, folder: Path) -> Path:
    """A copy with no service tier of Codex's, and no subagent in Claude Code's progress records."""
    shutil.copytree(log.parent, folder)
    lines = []
    for line in log.read_text().split("\n"):
        if not re.search(r'"type": ?"agent_progress"', line):
            lines.append(re.sub(r'("service_tier": ?)"priority"', r"\1null", line))
    (folder / log.name).write_text("\n".join(lines))
    return folder / log.name


def shares(stats) -> Counter:
    """Each source's points of the context, with all that the host put there as one source."""
    points = Counter()
    for row in stats["context"]["composition"]:
        source = "host" if row["source"] in HOST_SOURCES else row["source"]
        points[source] += 100 * row["tokens"] / stats["context"]["tokens"]
    return points


@pytest.mark.parametrize("log", CLAUDE_LOGS + CODEX_LOGS, ids=lambda log: log.stem)
def test_a_converted_log_has_its_tokens_and_nearly_its_composition(
    ctxrot: Ctxrot, converted, tmp_path: Path, log: Path
) -> None:
    agent = converted[1][log]
    native = agent / "sessions" / log.name
    whole = json.loads(ctxrot("stats", native, "--json"))
    kept = json.loads(
        ctxrot("stats", without_what_harbor_drops(native, tmp_path / "kept"), "--json")
    )
    actual = json.loads(ctxrot("stats", agent / "trajectory.json", "--json"))

    assert actual["usage"] == kept["usage"]
    assert actual["cost"]["total_usd"] == kept["cost"]["total_usd"]
    trajectory = json.loads((agent / "trajectory.json").read_text())
    metrics = [step["metrics"] for step in trajectory["steps"] if "metrics" in step]
    if whole["usage"] != kept["usage"]:
        assert sum(step["completion_tokens"] for step in metrics) == kept["usage"]["output_tokens"]
        assert (
            trajectory["final_metrics"]["total_completion_tokens"]
            == (kept["usage"]["output_tokens"])
        )
    elif whole["cost"]["total_usd"] != kept["cost"]["total_usd"]:
        assert "tier" not in json.dumps([metrics, trajectory["final_metrics"], trajectory["agent"]])
    assert actual["cost"]["lower_bound"] == whole["cost"]["lower_bound"]

    # Harbor drops the size that a compaction's marker gives, and only a later turn measures it.
    if not whole["context"]["provisional"]:
        assert actual["context"]["tokens"] == whole["context"]["tokens"]
    gap = (shares(actual) - shares(whole)).total()
    print(f"composition gap: {gap:.1f} points")
    assert gap <= MOST_POINTS_MOVED


def test_a_converted_log_counts_once(ctxrot: Ctxrot, converted) -> None:
    home, agents = converted
    sessions = json.loads(ctxrot("sessions", "--dir", home / "job", "--json"))["sessions"]
    assert [session["agent"] for session in sessions] == ["atif"] * len(agents)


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
