"""Runs each test in a scratch home, and checks every line it logged against the schema."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import jsonschema
import pytest
from scripted_server import ScriptedServer

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/schema/log.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def pytest_configure(config):
    """Clears the environment before DSPy is imported, so that no real key or log is in reach."""
    if "CTXROT_BIN" not in os.environ:
        raise pytest.UsageError("Set CTXROT_BIN to the path of the ctxrot binary.")
    home = tempfile.mkdtemp()
    config.add_cleanup(lambda: shutil.rmtree(home, ignore_errors=True))
    kept = {"PATH": os.environ["PATH"], "CTXROT_BIN": os.path.abspath(os.environ["CTXROT_BIN"])}
    os.environ.clear()
    os.environ.update(kept, HOME=home, CLAUDE_CONFIG_DIR=home, CODEX_HOME=home)
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"


class Logs:
    def __init__(self, folder):
        self.folder = folder

    def sessions(self):
        paths = sorted(self.folder.glob("*.jsonl"))
        return [[json.loads(line) for line in path.read_bytes().splitlines()] for path in paths]

    def events(self, kind=None):
        """The events of the only session."""
        [session] = self.sessions()
        return [event for event in session if kind in (None, event["type"])]

    def text(self):
        return "".join(path.read_text("utf-8") for path in self.folder.glob("*.jsonl"))

    def exported_calls(self):
        command = [os.environ["CTXROT_BIN"], "export", "-f", "ctxrot", "-d", self.folder]
        return json.loads(subprocess.check_output(command))["lm_calls"]

    def exported_prompts(self):
        return [json.loads(call["messages_json"]) for call in self.exported_calls()]


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    logs = Logs(tmp_path / ".ctxrot")
    yield logs
    for session in logs.sessions():
        assert session[0]["type"] == "session_start"
        for event in session:
            VALIDATOR.validate(event)


@pytest.fixture
def server():
    server = ScriptedServer()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def record(server):
    """Call it to configure DSPy with the scripted model and a recorder, which it returns."""
    import dspy
    from ctxrot_dspy import CtxRotCallback

    def configure(cache=False, **options):
        recorder = CtxRotCallback(**options)
        endpoint = {"api_base": server.url, "api_key": "dummy", "model_type": "chat"}
        lm = dspy.LM("openai/gpt-4o-mini", cache=cache, num_retries=0, **endpoint)
        dspy.configure(lm=lm, callbacks=[recorder])
        return recorder

    yield configure
    dspy.configure(lm=None, callbacks=[])
