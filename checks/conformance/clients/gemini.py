"""Gemini CLI, driven through the Agent Client Protocol, or in a terminal where that falls short."""

import json
from pathlib import Path

from conformance.clients.client import (
    DUMMY_KEY,
    UNLOGGED_COMPACTIONS,
    Client,
    write_json,
)
from conformance.clients.terminal import Terminal
from conformance.server.protocol import Json
from conformance.server.request import Request
from conformance.server.script import Reply, ToolCall
from conformance.server.tally import Entry, Kind

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    # In a terminal of its own, a quick command can lose its output on a busy machine.
    "tools": {"shell": {"enableInteractiveShell": False}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}
INPUT_HINT = "Type your message"
REPLY_MARK = "✦"


class Gemini(Client):
    name = "gemini"
    package = "@google/gemini-cli"
    version = "0.72.0"
    other_model = "gemini-2.5-pro"
    unlogged = {Kind.COMPACTION: UNLOGGED_COMPACTIONS, Kind.ROUTING: None}

    def classify(self, request: Request) -> Kind:
        if request.mentions("Task Routing AI"):
            return Kind.ROUTING
        tools = json.dumps(request.body.get("tools", []))
        if '"complete_task"' in tools:
            return Kind.SUBAGENT
        if '"run_shell_command"' in tools:
            return Kind.MAIN
        if request.mentions("<state_snapshot>"):
            return Kind.COMPACTION
        return Kind.OTHER

    def default_reply(self, kind: Kind) -> Reply:
        if kind == Kind.ROUTING:
            return Reply(json.dumps({"complexity_reasoning": "Hard.", "complexity_score": 95}))
        return super().default_reply(kind)

    def logs(self) -> list[Path]:
        return sorted(self.home.glob(".gemini/tmp/*/chats/**/*.jsonl"))

    def log_mark(self, entry: Entry) -> str:
        return f'"input":{entry.tokens.prompt},'

    def shell_call(self, command: str) -> ToolCall:
        return ToolCall("run_shell_command", {"command": command})

    def subagent_calls(self, task: str) -> list[ToolCall]:
        return [ToolCall("invoke_agent", {"agent_name": "generalist", "prompt": task})]

    def subagent_report(self, text: str) -> Reply:
        return Reply(call=ToolCall("complete_task", {"result": {"response": text}}))

    def start(self, settings: Json) -> None:
        write_json(self.home / ".gemini/settings.json", SETTINGS | settings)
        self.env |= {
            "GOOGLE_GEMINI_BASE_URL": self.server.url,
            "GEMINI_API_KEY": DUMMY_KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            # Otherwise it starts a second time, with a larger heap.
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        self.open()

    def stop(self) -> None:
        self._process.close()

    def prompt(self, text: str) -> None:
        content = [{"type": "text", "text": text}]
        self._process.call("session/prompt", {"sessionId": self._session, "prompt": content})

    def change_model(self, model: str) -> None:
        self._process.call("session/set_model", {"sessionId": self._session, "modelId": model})

    def open(self) -> None:
        self._process = self.launch("--acp", "--yolo")
        self._process.call("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        place = {"cwd": str(self.project), "mcpServers": []}
        self._session = self._process.call("session/new", place)["sessionId"]


class GeminiInTerminal(Gemini):
    def stop(self) -> None:
        self.terminal.leave("/quit")

    def prompt(self, text: str) -> None:
        self.terminal.submit(text, self.server.is_idle)
        self.wait_for_last_reply()
        self.terminal.wait_while("esc to cancel")

    def compact(self) -> None:
        self.terminal.command("/compress", "compressed from")

    def resume(self) -> None:
        self.stop()
        self.open("--resume", "latest")
        # It takes input before it has the history back, and then hangs.
        self.terminal.wait_for(REPLY_MARK)
        self.terminal.wait_while("Resuming session")

    def revert(self) -> None:
        self.terminal.command("/rewind", "Stay at current position")
        self.terminal.press("Up")
        self.terminal.wait_while("● Stay at current position")
        self.terminal.press("Enter")
        self.terminal.wait_for("Rewind conversation")
        self.terminal.press("Enter")
        self.terminal.wait_while("Rewind conversation")
        # The prompt that was taken back is offered for editing.
        self.terminal.press("C-c")
        self.terminal.wait_for(INPUT_HINT)

    def open(self, *arguments: str) -> None:
        command = [self.name, "--yolo", *arguments]
        self.terminal = Terminal(command, self.env, self.project, self.trace)
        self.terminal.wait_for(INPUT_HINT)
