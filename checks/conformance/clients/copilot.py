"""GitHub's Copilot CLI, with a provider of the user's own."""

import subprocess
import uuid
from pathlib import Path

from conformance.clients.acp import AcpClient
from conformance.clients.client import DUMMY_KEY, write_json
from conformance.clients.process import TIMEOUT_SECONDS
from conformance.server.protocol import Json
from conformance.server.request import Request
from conformance.server.script import ToolCall
from conformance.server.tally import Kind


class Copilot(AcpClient):
    name = "copilot"
    package = "@github/copilot"
    version = "1.0.102"
    arguments = ["--acp", "--allow-all"]

    def classify(self, request: Request) -> Kind:
        messages = request.body["messages"]
        prompts = [str(each["content"]) for each in messages if each["role"] == "user"]
        if "<overview>" in prompts[-1] and messages[-1]["role"] == "user":
            return Kind.COMPACTION
        if not request.body.get("tools"):
            return Kind.OTHER
        if "Count the late orders." in prompts[0]:
            return Kind.SUBAGENT
        return Kind.MAIN

    def logs(self) -> list[Path]:
        return sorted(self.home.glob(".copilot/session-state/*/events.jsonl"))

    def shell_call(self, command: str) -> ToolCall:
        return ToolCall("bash", {"command": command, "description": "Run a command"})

    def subagent_calls(self, task: str) -> list[ToolCall]:
        agent = {"agent_type": "general-purpose", "name": "counter", "mode": "sync"}
        return [ToolCall("task", agent | {"description": "Count orders", "prompt": task})]

    def start(self, settings: Json) -> None:
        write_json(self.home / ".copilot/settings.json", settings)
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.server.url}/v1",
            "COPILOT_PROVIDER_API_KEY": DUMMY_KEY,
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "128000",
            "COPILOT_MODEL": "gpt-4.1",
        }
        self.open()

    def compact(self) -> None:
        self.prompt("/compact")


class CopilotHeadless(Copilot):
    """Runs `copilot -p` for each prompt. Unlike `--acp`, that heeds `disabledSkills`."""

    def open(self) -> None:
        self._session = str(uuid.uuid4())

    def stop(self) -> None:
        """No process outlasts its prompt."""

    def prompt(self, text: str) -> None:
        with self.trace.open("a") as trace:
            subprocess.run(
                [self.name, "--allow-all", "--session-id", self._session, "-p", text],
                env=self.env,
                cwd=self.project,
                stdin=subprocess.DEVNULL,
                stdout=trace,
                stderr=trace,
                timeout=TIMEOUT_SECONDS,
                check=True,
            )
