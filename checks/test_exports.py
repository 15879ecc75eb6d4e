"""Holds ctxrot's output to outside authorities: the opentraces models, DuckDB and JSON Schema.

With REFERENCE_DATA set, its real transcripts are checked too.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import jsonschema
import pytest
from opentraces_schema import TraceRecord

ROOT = Path(__file__).parent.parent
FOLDERS = [ROOT / "testdata"]
if "REFERENCE_DATA" in os.environ:
    FOLDERS += [Path(os.environ["REFERENCE_DATA"], name).resolve() for name in ("corpus", "cases")]


def schema(name):
    return jsonschema.Draft202012Validator(
        json.loads((ROOT / f"docs/schema/{name}.json").read_text())
    )


def code_block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("flags", [[], ["--no-content", "--redact"]], ids=["raw", "private"])
def test_every_export_is_a_valid_trace(ctxrot, folder, flags):
    lines = ctxrot("export", "--all", "-d", folder, *flags).splitlines()
    assert len(lines) >= 9
    for line in lines:
        trace = TraceRecord.model_validate_json(line, strict=True, extra="forbid")
        assert trace.metrics.total_input_tokens == sum(
            s.token_usage.input_tokens for s in trace.steps
        )
        assert all(
            step.parent_step is None or step.parent_step < step.step_index for step in trace.steps
        )


def test_the_documented_query_runs_in_duckdb(ctxrot, tmp_path, monkeypatch):
    sample = ROOT / "testdata/checkout.jsonl"
    ctxrot("export", sample, "-f", "csv", "-o", "turns.csv")
    monkeypatch.chdir(tmp_path)
    rows = duckdb.sql(code_block("docs/exports.md", "sql")).fetchall()
    total = json.loads(ctxrot("stats", sample, "--json"))["cost"]["total_usd"]
    assert sum(row[-1] for row in rows) == pytest.approx(total)


def test_the_documented_writer_makes_a_valid_log(ctxrot, tmp_path):
    writer = code_block("docs/log-format.md", "python")
    subprocess.run([sys.executable, "-c", writer], cwd=tmp_path, check=True)
    for log in [*tmp_path.glob(".ctxrot/*"), ROOT / "testdata/formats/ctxrot.jsonl"]:
        for line in log.read_text().splitlines():
            schema("log").validate(json.loads(line))
    assert json.loads(ctxrot("stats", "--json"))["context"]["tokens"] == 3600


@pytest.mark.parametrize("command", ["stats", "explain", "simulate", "analyze"])
def test_reports_follow_their_schemas(ctxrot, command):
    for path in [ROOT / "testdata/checkout.jsonl", *ROOT.glob("testdata/formats/*")]:
        schema(command).validate(json.loads(ctxrot(command, path, "--json")))
