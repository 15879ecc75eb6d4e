"""Makes a trial's trajectory with Harbor's own converter, in a sealed process.

Usage: python convert.py claude|codex AGENT_FOLDER LOG_FOLDER
"""

import sys
from pathlib import Path

from conformance import sandbox


def convert(host: str, agent_folder: Path, log_folder: Path) -> None:
    from harbor.agents.installed.claude_code import ClaudeCode
    from harbor.agents.installed.codex import Codex
    from harbor.utils.trajectory_utils import format_trajectory_json

    agent = {"claude": ClaudeCode, "codex": Codex}[host](logs_dir=agent_folder)
    trajectory = agent._convert_events_to_trajectory(log_folder)
    text = format_trajectory_json(trajectory.to_json_dict())
    (agent_folder / "trajectory.json").write_text(text)


if __name__ == "__main__":
    sandbox.finish_sealing()
    convert(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
