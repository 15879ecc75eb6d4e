"""Plays one scenario. It is the first process in the namespaces that `sandbox.sealed` makes.

Usage: python -m conformance.play SCENARIO FOLDER
"""

import os
import sys
from pathlib import Path

from conformance import sandbox
from conformance.clients.client import write_json
from conformance.scenario import Scenario
from conformance.scenarios import SCENARIOS
from conformance.session import Session, require


def play(scenario: Scenario, folder: Path) -> None:
    sandbox.finish_sealing()
    client = scenario.client(folder, os.environ["PATH"])
    client.env |= scenario.env
    for path, content in scenario.project_files.items():
        write_json(client.project / path, content)
    session = Session(client, scenario.env)
    try:
        client.start(scenario.settings)
        scenario.story(session)
        client.stop()
    finally:
        session.outcome.logs = [str(log.relative_to(client.home)) for log in client.logs()]
        session.outcome.save(folder)
        sys.stderr.writelines(client.server.errors)
    require(not client.server.errors, "the server would understand every request")


if __name__ == "__main__":
    play(SCENARIOS[sys.argv[1]], Path(sys.argv[2]))
