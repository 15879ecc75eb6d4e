"""Runs real coding agents against a scripted server, and holds ctxrot to the server's tally."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance import install, sandbox, table
from conformance.advice.judge import AdviceVerdict, judge_advice
from conformance.advice.story import FollowAdvice
from conformance.clients.client import Client
from conformance.ctxrot import CtxrotError
from conformance.judge import Judge, Verdict
from conformance.scenario import Scenario
from conformance.scenarios import SCENARIOS

CHECKS = Path(__file__).resolve().parent.parent
# What the scenario's process printed, and a file that says that it reached its end.
ERRORS_FILE = "errors.txt"
PLAYED_FILE = "played"
# Each wait in a scenario has a shorter limit of its own.
SCENARIO_SECONDS = 900


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="checks/conformance/run", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="CLIENT[/SCENARIO]", help="what to run; the default is all")
    add("--newest", action="store_true", help="use the newest clients, not the pinned ones")
    add("--keep", type=Path, metavar="FOLDER", help="keep each scenario's home and tally here")
    add("--judge-only", action="store_true", help="run no client, and judge what --keep holds")
    add("--install-only", action="store_true", help="install the clients, and stop")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)) + 1, help="scenarios at once")
    arguments = parser.parse_args()
    if arguments.judge_only and not arguments.keep:
        parser.error("--judge-only needs --keep")
    for name in arguments.names:
        if not select([name]):
            parser.error(f"{name} is none of: {', '.join(SCENARIOS)}")
    return arguments


def select(names: list[str]) -> list[Scenario]:
    every = list(SCENARIOS.values())
    return [each for each in every if not names or each.id in names or each.client.name in names]


def play(scenario: Scenario, folder: Path, path: str, binary: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    command = sandbox.sealed([sys.executable, "-m", "conformance.play", scenario.id, str(folder)])
    env = {"PATH": path, "PYTHONPATH": str(CHECKS), "CTXROT_BIN": str(binary)}
    with (folder / ERRORS_FILE).open("w") as errors:
        try:
            subprocess.run(
                command,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=errors,
                stderr=errors,
                timeout=SCENARIO_SECONDS,
            ).check_returncode()
        except subprocess.TimeoutExpired:
            print(f"no end after {SCENARIO_SECONDS} seconds", file=errors)
        except subprocess.CalledProcessError:
            return
        else:
            (folder / PLAYED_FILE).touch()


def judge(scenario: Scenario, folder: Path, binary: Path) -> Verdict | AdviceVerdict:
    follows_advice = isinstance(scenario.story, FollowAdvice)
    failure = AdviceVerdict if follows_advice else Verdict
    if not (folder / PLAYED_FILE).exists():
        errors = folder / ERRORS_FILE
        last_line = errors.read_text().splitlines()[-1:] if errors.exists() else []
        return failure(scenario, [": ".join(["it was not played to its end", *last_line])])
    try:
        if follows_advice:
            return judge_advice(scenario, folder, binary)
        return Judge(scenario, folder, binary).verdict()
    except CtxrotError as error:
        return failure(scenario, [str(error)])


def search_path(client: type[Client], version: str) -> str:
    node = install.node_folder()
    return f"{install.install(client, version)}:{node}:{sandbox.SYSTEM_PATH}"


def main() -> int:
    arguments = parse_arguments()
    scenarios = select(arguments.names)
    clients = {scenario.client.name: scenario.client for scenario in scenarios}
    versions = {}
    paths = {}
    for name, client in clients.items():
        versions[name] = install.newest_version(client) if arguments.newest else client.version
        if not arguments.judge_only:
            paths[name] = search_path(client, versions[name])
    if arguments.install_only:
        return 0
    binary = Path(os.environ["CTXROT_BIN"]).resolve()
    if not arguments.judge_only:
        sandbox.require_namespaces()
    # Not under target/, since a client reads instructions from the folders above its project.
    root = (arguments.keep or Path(tempfile.mkdtemp(prefix="conformance-"))).resolve()

    def run(scenario: Scenario) -> Verdict | AdviceVerdict:
        if not arguments.judge_only:
            play(scenario, root / scenario.id, paths[scenario.client.name], binary)
        return judge(scenario, root / scenario.id, binary)

    with ThreadPoolExecutor(arguments.jobs) as pool:
        verdicts = list(pool.map(run, scenarios))
    print(table.render(verdicts, versions))
    if any(verdict.faults for verdict in verdicts):
        print(f"Each scenario's logs and tally are in {root}", file=sys.stderr)
        return 1
    if not arguments.keep:
        shutil.rmtree(root)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (install.InstallError, sandbox.SealError) as error:
        sys.exit(f"error: {error}")
