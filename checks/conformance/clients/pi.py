"""pi, driven through `pi --mode rpc`."""

from pathlib import Path

from conformance.clients.client import DUMMY_KEY, Client, write_json
from conformance.clients.process import ClientError
from conformance.server.protocol import Json
from conformance.server.request import Request
from conformance.server.script import ToolCall
from conformance.server.tally import Kind

# The RPC mode has no command for what `/tree` does, but an extension can ask for it.
GO_BACK_EXTENSION = """
export default function (pi) {
  pi.registerCommand("go-back", {
    handler: (entryId, context) => context.navigateTree(entryId, { summarize: true }),
  });
}
"""


class Pi(Client):
    """pi has a default model for each provider, and takes the provider that it has a key for."""

    name = "pi"
    package = "@earendil-works/pi-coding-agent"
    version = "1.10.0"
    other_model = "claude-sonnet-5-5"
    fork_copies_usage = True
    provider = "anthropic"
    key_variable = "ANTHROPIC_API_KEY"
    base_path = ""

    def classify(self, request: Request) -> Kind:
        if request.mentions("summary of this conversation branch"):
            return Kind.BRANCH_SUMMARY
        if request.mentions("context summarization assistant"):
            return Kind.COMPACTION
        return Kind.MAIN

    def logs(self) -> list[Path]:
        return sorted(self.home.glob(".pi/agent/sessions/*/*.jsonl"))

    def shell_call(self, command: str) -> ToolCall:
        return ToolCall("bash", {"command": command})

    def start(self, settings: Json) -> None:
        folder = self.home / ".pi/agent"
        provider = {"baseUrl": self.server.url + self.base_path}
        write_json(folder / "models.json", {"providers": {self.provider: provider}})
        write_json(folder / "settings.json", settings)
        (folder / "extensions").mkdir()
        (folder / "extensions/go-back.js").write_text(GO_BACK_EXTENSION)
        self.env |= {self.key_variable: DUMMY_KEY, "PI_OFFLINE": "1"}
        self.open()

    def stop(self) -> None:
        self._process.close()

    def prompt(self, text: str) -> None:
        self._command("prompt", message=text)
        self._process.wait_for(lambda message: message["type"] == "agent_settled")

    def compact(self) -> None:
        self._command("compact")

    def resume(self) -> None:
        self.stop()
        self._process = self.launch("--mode", "rpc", "--continue")

    def fork(self) -> None:
        self._command("clone")

    def revert(self) -> None:
        last_prompt = self._command("get_fork_messages")["messages"][-1]
        self._command("prompt", message=f"/go-back {last_prompt['entryId']}")

    def change_model(self, model: str) -> None:
        self._command("set_model", provider=self.provider, modelId=model)

    def open(self) -> None:
        self._process = self.launch("--mode", "rpc")

    def _command(self, name: str, **fields: str) -> Json:
        self._process.send({"type": name, **fields})
        answer = self._process.wait_for(lambda message: message["type"] == "response")
        if not answer["success"]:
            raise ClientError(f"{name} failed: {answer['error']}")
        data: Json = answer.get("data", {})
        return data


class PiWithOpenAI(Pi):
    provider = "openai"
    key_variable = "OPENAI_API_KEY"
    base_path = "/v1"


class PiWithGoogle(Pi):
    provider = "google"
    key_variable = "GEMINI_API_KEY"
    base_path = "/v1beta"
