"""The samples of docs/guide.md: a history in which a setting changes, and two benchmark jobs."""

import json
import uuid
from datetime import UTC, datetime

from claude_log import HERE, NOUNS, ClaudeLog, Json, listing, rng, write

MODEL = "claude-opus-4-8"
TASKS = ["build-wheel", "fix-csv", "merge-logs", "parse-dates", "port-tests", "tune-query"]


def work(start: datetime, turns: int, compact_at: int) -> ClaudeLog:
    """A session of small edits, in which the host compacts at `compact_at` tokens."""
    log = ClaudeLog(MODEL, 24_000, start)
    log.session = str(uuid.UUID(int=rng.getrandbits(128), version=4))
    log.user(f"Move the {rng.choice(NOUNS)} code to whole cents.")
    for turn in range(1, turns):
        if log.context >= compact_at:
            log.compact("Amounts are being moved to whole cents.\n" + listing(200), "auto")
        change = {"file_path": f"shop/{rng.choice(NOUNS)}.py", "new_string": f"cents_{turn}"}
        call = {"type": "tool_use", "id": f"toolu_{turn}", "name": "Edit", "input": change}
        log.assistant(call, thinking=rng.randint(10, 50) * 100)
        log.user([{"type": "tool_result", "tool_use_id": call["id"], "content": "Updated."}])
    log.say("All amounts are whole cents now.")
    return log


def history() -> None:
    """Four sessions in March that never compact, and four in April that compact early."""
    for month, compact_at in [(3, 967_000), (4, 140_000)]:
        for day in [9, 10, 16, 17]:
            start = datetime(2026, month, day, 9, tzinfo=UTC)
            log = work(start, rng.randint(85, 115), compact_at)
            write(f"guide/history/{start.date()}.jsonl.gz", log.records)


def three_compactions() -> None:
    """A session that is large again after its third compaction."""
    log = work(datetime(2026, 3, 2, 9, tzinfo=UTC), 196, compact_at=200_000)
    write("guide/long.jsonl.gz", log.records)


def trajectory(name: str, output_lines: int, is_stuck: bool) -> Json:
    """An ATIF run whose commands each print `output_lines` lines, or else the same error."""
    steps: list[Json] = [{"source": "user", "message": "Make the checks pass."}]
    context, cached = 6_000, 0
    for turn in range(rng.randint(4, 6)):
        command, output = f"make step{turn}", "ok\n" * output_lines
        if is_stuck and turn > 0:
            command = "make check"
            output = "Exit code 2\nmake: *** No rule to make target 'check'.  Stop."
        call = {
            "tool_call_id": f"c{turn}",
            "function_name": "Bash",
            "arguments": {"command": command},
        }
        written = rng.randint(8, 12) * 100
        step = {
            "source": "agent",
            "message": "",
            "tool_calls": [call],
            "observation": {"results": [{"source_call_id": f"c{turn}", "content": output}]},
            "metrics": {
                "prompt_tokens": context,
                "cached_tokens": cached,
                "completion_tokens": written,
            },
        }
        steps.append(step)
        cached = context
        context += written + len(output) // 2
    metrics = {"prompt_tokens": context, "cached_tokens": cached, "completion_tokens": 20}
    steps.append({"source": "agent", "message": "Finished.", "metrics": metrics})
    for number, numbered in enumerate(steps, start=1):
        numbered["step_id"] = number
        numbered["timestamp"] = f"2026-03-02T10:{number:02}:00Z"
    agent = {"name": "sample-agent", "version": "1", "model_name": MODEL}
    return {"schema_version": "ATIF-v1.7", "session_id": name, "agent": agent, "steps": steps}


def job(name: str, output_lines: int, failed: list[str]) -> None:
    """A Harbor job, in which the agent gets stuck on the tasks that it fails."""
    for task in TASKS:
        trial = HERE / "guide/jobs" / name / task
        (trial / "agent").mkdir(parents=True, exist_ok=True)
        run = trajectory(f"{rng.getrandbits(32):08x}", output_lines, is_stuck=task in failed)
        (trial / "agent/trajectory.json").write_text(json.dumps(run, indent=1) + "\n")
        rewards = {"reward": 0 if task in failed else 1}
        result = {"task_name": task, "verifier_result": {"rewards": rewards}}
        (trial / "result.json").write_text(json.dumps(result) + "\n")


def write_all() -> None:
    rng.seed(1)
    history()
    three_compactions()
    job("old", output_lines=400, failed=["fix-csv", "port-tests", "tune-query"])
    job("new", output_lines=20, failed=["tune-query"])
