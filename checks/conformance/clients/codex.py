"""Codex, driven through `codex app-server`."""

import json
from pathlib import Path

from conformance.clients.client import DUMMY_KEY, UNLOGGED_REQUESTS, Client
from conformance.clients.process import ClientError
from conformance.clients.terminal import Terminal
from conformance.server.protocol import Json
from conformance.server.request import Request
from conformance.server.script import ToolCall, filler
from conformance.server.tally import Entry, Kind

# The scenario is sealed already, and Codex's own sandbox cannot always be nested in that.
CONFIG = """
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
features.shell_snapshot = false

[model_providers.scripted]
name = "{provider}"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects."{project}"]
trust_level = "trusted"
"""
# About what a long task's other prompts come to, by the middle of it.
LATER_PROMPTS_TOKENS = 300


class Codex(Client):
    name = "codex"
    package = "@openai/codex"
    version = "0.177.3"
    other_model = "gpt-5.5"
    unlogged = {Kind.TITLE: UNLOGGED_REQUESTS}
    # Codex leaves compaction to the server only if the provider has this name.
    provider = "OpenAI"
    thread_options: Json = {}

    def classify(self, request: Request) -> Kind:
        metadata = json.loads(request.headers["x-codex-turn-metadata"])
        if metadata["request_kind"] == "compaction":
            return Kind.COMPACTION
        if metadata["request_kind"] != "turn":
            return Kind.OTHER
        if metadata.get("thread_source") == "thread_title":
            return Kind.TITLE
        if "x-openai-subagent" in request.headers:
            return Kind.SUBAGENT
        return Kind.MAIN

    def logs(self) -> list[Path]:
        return sorted(self.home.glob(".codex/sessions/**/*.jsonl"))

    def log_mark(self, entry: Entry) -> str:
        return f'"last_token_usage":{{"input_tokens":{entry.tokens.prompt},'

    def shell_call(self, command: str) -> ToolCall:
        return ToolCall("exec", f"text(await tools.exec_command({json.dumps({'cmd': command})}))")

    def subagent_calls(self, task: str) -> list[ToolCall]:
        return [
            ToolCall("spawn_agent", {"task_name": "count", "message": task}, "collaboration"),
            ToolCall("wait_agent", {"timeout_ms": 120_000}, "collaboration"),
        ]

    def keep_papers(self, left_tokens: int, summary_tokens: int) -> str:
        """Codex keeps the user's prompts. The server's summary comes back in base64."""
        return filler(left_tokens - summary_tokens * 4 // 3 - LATER_PROMPTS_TOKENS)

    def start(self, settings: Json) -> None:
        folder = self.home / ".codex"
        folder.mkdir()
        lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
        lines.append(
            CONFIG.format(provider=self.provider, url=self.server.url, project=self.project)
        )
        (folder / "config.toml").write_text("\n".join(lines))
        self.env |= {"CODEX_HOME": str(folder), "SCRIPTED_KEY": DUMMY_KEY}
        self._turn_options: Json = {}
        self.open()

    def stop(self) -> None:
        self._process.close()

    def prompt(self, text: str) -> None:
        content = [{"type": "text", "text": text}]
        self._call("turn/start", {"input": content, **self._turn_options})
        self._finish_turn()

    def compact(self) -> None:
        self._call("thread/compact/start", {})
        self._finish_turn()

    def resume(self) -> None:
        self.stop()
        self._connect()
        self._call("thread/resume", {})

    def fork(self) -> None:
        self._thread = self._call("thread/fork", {})["thread"]["id"]

    def revert(self) -> None:
        self._call("thread/revert", {"beforeTurnId": self._last_turn})

    def change_model(self, model: str) -> None:
        self._turn_options["model"] = model

    def go_fast(self) -> None:
        self._turn_options["serviceTier"] = "priority"

    def open(self) -> None:
        self._connect()
        self._thread = self._process.call("thread/start", self.thread_options)["thread"]["id"]

    def _connect(self) -> None:
        self._process = self.launch("app-server")
        about = {"name": "conformance", "version": "1"}
        capabilities = {"experimentalApi": True}
        self._process.call("initialize", {"clientInfo": about, "capabilities": capabilities})
        self._process.send({"method": "initialized"})

    def _call(self, method: str, params: Json) -> Json:
        return self._process.call(method, {"threadId": self._thread, **params})

    def _finish_turn(self) -> None:
        turn = self._process.wait_for(self._ends_turn)["params"]["turn"]
        if turn["status"] != "completed":
            raise ClientError(f"the turn did not complete: {turn['error']}")
        self._last_turn: str = turn["id"]

    def _ends_turn(self, message: Json) -> bool:
        if message.get("method") != "turn/completed":
            return False
        return bool(message["params"]["threadId"] == self._thread)


class CodexCompactingLocally(Codex):
    provider = "Gateway"


class CodexWithoutScripts(Codex):
    """Before gpt-5.6, a model calls each tool directly."""

    def start(self, settings: Json) -> None:
        super().start({"model": "gpt-5.5"} | settings)

    def shell_call(self, command: str) -> ToolCall:
        return ToolCall("exec_command", {"cmd": command})


class CodexCopyingHistory(Codex):
    """As in older versions, a fork or a subagent repeats its parent's log, with the usage."""

    thread_options = {"historyMode": "legacy"}


class CodexInTerminal(Codex):
    """Only an interactive session asks for a title."""

    def stop(self) -> None:
        self.terminal.leave("/quit")

    def prompt(self, text: str) -> None:
        self.terminal.submit(text, self.server.is_idle)
        self.wait_for_last_reply()
        self.terminal.wait_while("esc to interrupt")

    def open(self) -> None:
        self.terminal = Terminal([self.name], self.env, self.project, self.trace)
        if (self.home / ".codex/hooks.json").exists():
            self._trust_hooks()
        self.terminal.wait_for("? for shortcuts")

    def _trust_hooks(self) -> None:
        self.terminal.wait_for("Hooks need review")
        self.terminal.press("Down")
        self.terminal.wait_for("› 2. Trust all")
        self.terminal.press("Enter")
        self.terminal.wait_while("Hooks need review")
