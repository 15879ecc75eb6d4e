"""Runs mini-swe-agent against the scripted server, in a sealed process.

It writes `run.traj.json` and the server's `tally.json` in the current folder.

Usage: python run_mini.py MODEL MODEL_CLASS
"""

import json
import os
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from conformance import sandbox
from conformance.server.loopback import Server
from conformance.server.script import Reply, ToolCall, filler
from conformance.server.tally import Kind, total

SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"


def bash(command: str) -> Reply:
    return Reply("Next.", ToolCall("bash", {"command": command}))


def run(model: str, model_class: str) -> None:
    Path("orders.txt").write_text(filler(2000))
    server = Server(lambda _: Kind.MAIN, lambda _: bash(SUBMIT))
    without_a_command = Reply("Let me think.")
    failure = bash("ls no-such-folder-of-orders")
    server.script.add(Kind.MAIN, bash("cat orders.txt"), without_a_command, *[failure] * 3)
    env = os.environ | {
        "MSWEA_CONFIGURED": "true",
        # With the pinned LiteLLM, the agent cannot price a call, and would stop at the first.
        "MSWEA_COST_TRACKING": "ignore_errors",
        "OPENAI_API_KEY": "dummy",
        "OPENAI_BASE_URL": f"{server.url}/v1",
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_API_BASE": server.url,
    }
    command = [sys.executable, "-m", "minisweagent.run.mini", "--yolo", "--exit-immediately"]
    command += ["--task", "Count the orders.", "--output", "run.traj.json"]
    command += ["--model", model, "--model-class", model_class]
    subprocess.run(command, env=env, stdin=subprocess.DEVNULL, check=True, timeout=200)
    if server.errors:
        sys.exit("".join(server.errors))
    tally = asdict(total(server.tally)) | {"turns": len(server.tally)}
    Path("tally.json").write_text(json.dumps(tally))


if __name__ == "__main__":
    sandbox.finish_sealing()
    run(sys.argv[1], sys.argv[2])
