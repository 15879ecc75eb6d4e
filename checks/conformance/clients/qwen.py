"""Qwen Code, with a provider that speaks Chat Completions."""

from pathlib import Path

from conformance.clients.acp import AcpClient
from conformance.clients.client import DUMMY_KEY, UNLOGGED_REQUESTS, write_json
from conformance.clients.process import wait_until
from conformance.server.protocol import Json
from conformance.server.request import Request
from conformance.server.script import Reply, ToolCall
from conformance.server.tally import Kind

SETTINGS = {
    "security": {"auth": {"selectedType": "openai"}},
    "general": {"enableAutoUpdate": False},
    # Memories are extracted in the background, which would race with the client's exit.
    "memory": {"enableManagedAutoMemory": False},
}
# The client suggests a prompt once the history has this many replies.
REPLIES_BEFORE_SUGGESTIONS = 2


class Qwen(AcpClient):
    name = "qwen"
    package = "@qwen-code/qwen-code"
    version = "0.24.4"
    arguments = ["--acp", "--yolo"]
    summary_tag = "state_snapshot"
    unlogged = {Kind.SUGGESTION: UNLOGGED_REQUESTS}

    def classify(self, request: Request) -> Kind:
        messages = request.body["messages"]
        if "[SUGGESTION MODE" in str(messages[-1]):
            return Kind.SUGGESTION
        if "<state_snapshot>" in str([messages[0], messages[-1]]):
            return Kind.COMPACTION
        if not request.body.get("tools"):
            return Kind.OTHER
        if "You are Qwen Code" in str(messages[0]["content"]):
            return Kind.MAIN
        prompts = [str(each["content"]) for each in messages if each["role"] == "user"]
        if any("Count the late orders." in prompt for prompt in prompts):
            return Kind.SUBAGENT
        return Kind.OTHER

    def default_reply(self, kind: Kind) -> Reply:
        if kind == Kind.COMPACTION:
            return Reply("<state_snapshot>The user is checking the orders.</state_snapshot>")
        return super().default_reply(kind)

    def logs(self) -> list[Path]:
        return sorted(self.home.glob(".qwen/projects/*/chats/*.jsonl"))

    def shell_call(self, command: str) -> ToolCall:
        return ToolCall("run_shell_command", {"command": command, "is_background": False})

    def subagent_calls(self, task: str) -> list[ToolCall]:
        agent = {"subagent_type": "general-purpose", "run_in_background": False}
        return [ToolCall("agent", agent | {"description": "Count orders", "prompt": task})]

    def start(self, settings: Json) -> None:
        write_json(self.home / ".qwen/settings.json", SETTINGS | settings)
        self._suggests = settings.get("ui", {}).get("enableFollowupSuggestions", True)
        self.env |= {
            "OPENAI_BASE_URL": f"{self.server.url}/v1",
            "OPENAI_API_KEY": DUMMY_KEY,
            "OPENAI_MODEL": "qwen3.8-max",
            "QWEN_USAGE_STATISTICS_ENABLED": "false",
            "QWEN_CODE_NO_RELAUNCH": "true",
        }
        self.open()

    def prompt(self, text: str) -> None:
        """Waits for the suggestion too, which the next action would otherwise cancel."""
        super().prompt(text)
        tally = self.server.tally
        replies = sum(entry.kind == Kind.MAIN for entry in tally)
        if self._suggests and replies >= REPLIES_BEFORE_SUGGESTIONS:
            wait_until(lambda: tally[-1].kind == Kind.SUGGESTION, "a prompt has been suggested")

    def compact(self) -> None:
        super().prompt("/compress")
