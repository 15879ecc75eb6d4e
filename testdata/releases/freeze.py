"""Freezes a release: `freeze.py BINARY FOLDER`. See README.md."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import runs
from command_lines import command_lines, possible_values

HERE = Path(__file__).resolve().parent
PYTHON = HERE.parents[1] / "python"


def environment(home: Path) -> dict[str, str]:
    folders = {"HOME": home, "CLAUDE_CONFIG_DIR": home / ".claude", "CODEX_HOME": home / ".codex"}
    return {"TZ": "UTC"} | {name: str(folder) for name, folder in folders.items()}


def output_of(binary: Path, home: Path, run: runs.Run) -> str:
    variables = {name: value.replace("{home}", str(home)) for name, value in run.variables.items()}
    done = subprocess.run(
        [binary, *run.line.replace("{home}", str(home)).split()],
        cwd=home,
        env=environment(home) | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == run.status, (run, done.stderr)
    return done.stdout


def write_files(binary: Path, files: Path, home: Path) -> None:
    """Adds what the recorder and the binary write to the input files."""
    shutil.copytree(files, home, dirs_exist_ok=True)
    variables = {
        "PYTHONPATH": os.pathsep.join([str(PYTHON / "src"), str(PYTHON / "tests")]),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    recorder = [sys.executable, str(HERE / "record.py")]
    subprocess.run(recorder, cwd=home, env=environment(home) | variables, check=True)
    lines = [f"export {name}.jsonl -f ctxrot -o export-of-{name}.jsonl" for name in runs.LOGS]
    lines += [
        "export every-event.jsonl -o opentraces.jsonl",
        "clean claude-code.jsonl --write -o priced.out --now 2026-03-03 --prices prices.toml",
        "clean claude-code.jsonl --write -o unpriced.out --now 2026-03-04",
    ]
    for line in lines:
        output_of(binary, home, runs.Run(line))
    for path in [*home.glob("*.jsonl"), home / runs.LEDGER]:
        shutil.copyfile(path, files / path.name)


def pick(value: Any, steps: list[str], path: list[str]) -> dict[str, Any]:
    """The values that `steps` lead to, by dotted path."""
    if not steps:
        return {".".join(path): value}
    picked: dict[str, Any] = {}
    children: dict[Any, Any]
    if steps[0] == "*":
        picked[".".join([*path, "length"])] = len(value)
        children = dict(enumerate(value))
    else:
        children = {name: value[name] for name in steps[0].split(",")}
    for name, child in children.items():
        picked |= pick(child, steps[1:], [*path, str(name)])
    return picked


def result_of(binary: Path, files: Path, run: runs.Run) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        shutil.copytree(files, home, dirs_exist_ok=True)
        for target, source in run.copies.items():
            (home / target).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(files / source, home / target)
        if run.config:
            (home / runs.CONFIG).parent.mkdir(parents=True)
            (home / runs.CONFIG).write_text(run.config.replace("{home}", folder))
        output = output_of(binary, home, run)
    assert all(text in output for text in run.texts), (run, output)
    fields: dict[str, Any] = {}
    for pattern in run.fields.split():
        fields |= pick(json.loads(output), pattern.split("."), [])
    matches = re.findall(run.pattern, output) if run.pattern else []
    result = vars(run) | {"fields": fields, "texts": run.texts + matches, "pattern": ""}
    return {name: value for name, value in result.items() if value or name == "status"}


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    release = Path(sys.argv[2]).resolve()
    # These fail on a release that is already frozen.
    (release / "schemas").mkdir()
    (release / "runs").mkdir()

    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)

        def help_of(command: str) -> str:
            return output_of(binary, home, runs.Run(f"{command} --help"))

        for subject in possible_values(help_of("schema").split("Options:")[0]):
            schema = output_of(binary, home, runs.Run(f"schema {subject}"))
            (release / f"schemas/{subject}.json").write_text(schema, "utf-8")
        (release / "command-lines.txt").write_text("\n".join(command_lines(help_of)) + "\n")
        write_files(binary, release / "files", home)

    for name, group in runs.GROUPS.items():
        results = [result_of(binary, release / "files", run) for run in group]
        text = json.dumps(results, indent=2, ensure_ascii=False)
        (release / f"runs/{name}.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
