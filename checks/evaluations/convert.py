"""Makes trials' trajectories with Harbor's own converter, in a sealed process.

Each AGENT_FOLDER has one session's logs in `sessions/`, and gets a `trajectory.json`.

Usage: python convert.py claude|codex AGENT_FOLDER...
"""

import sys
from importlib import import_module
from pathlib import Path

from conformance import sandbox

AGENTS = {"claude": ("claude_code", "ClaudeCode"), "codex": ("codex", "Codex")}


def convert(host: str, agent_folder: Path) -> None:
    module, name = AGENTS[host]
    agent = getattr(import_module(f"harbor.agents.installed.{module}"), name)(logs_dir=agent_folder)
    trajectory = agent._convert_events_to_trajectory(agent_folder / "sessions")
    formatting = import_module("harbor.utils.trajectory_utils")
    text = formatting.format_trajectory_json(trajectory.to_json_dict())
    (agent_folder / "trajectory.json").write_text(text)


if __name__ == "__main__":
    sandbox.finish_sealing()
    for folder in sys.argv[2:]:
        convert(sys.argv[1], Path(folder))
