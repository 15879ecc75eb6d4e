"""Claude Code, driven through `claude --print` with streams of JSON."""

import subprocess
from pathlib import Path

from conformance.clients.client import (
    DUMMY_KEY,
    UNLOGGED_COMPACTIONS,
    UNLOGGED_REQUESTS,
    Client,
    write_json,
)
from conformance.clients.process import ClientError
from conformance.clients.terminal import Terminal
from conformance.server.protocol import Json
from conformance.server.request import Request
from conformance.server.script import ToolCall, filler
from conformance.server.tally import Kind

STREAMS = ["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]
# About what else the client sends after a compaction: its own notes, and the last step.
KEPT_TOKENS = 3000

START_ATTEMPTS = 5


class ClaudeCode(Client):
    name = "claude"
    package = "@anthropic-ai/claude-code"
    version = "2.1.358"
    other_model = "claude-sonnet-5-5"
    unlogged = {
        Kind.COMPACTION: UNLOGGED_COMPACTIONS,
        Kind.TITLE: UNLOGGED_REQUESTS,
        Kind.MODEL_CHECK: None,
    }
    fork_copies_usage = True

    def classify(self, request: Request) -> Kind:
        if request.mentions("create a detailed summary of the conversation"):
            return Kind.COMPACTION
        if "x-claude-code-agent-id" in request.headers:
            return Kind.SUBAGENT
        if request.body.get("tools"):
            return Kind.MAIN
        if request.mentions("naming a coding session"):
            return Kind.TITLE
        if request.body["max_tokens"] == 1:
            return Kind.MODEL_CHECK
        return Kind.OTHER

    def logs(self) -> list[Path]:
        """A subagent's log is read with its session's."""
        return sorted(self.home.glob(".claude/projects/*/*.jsonl"))

    def shell_call(self, command: str) -> ToolCall:
        return ToolCall("Bash", {"command": command})

    def subagent_calls(self, task: str) -> list[ToolCall]:
        agent = {"subagent_type": "general-purpose", "run_in_background": False}
        return [ToolCall("Agent", {"description": "Count", "prompt": task, **agent})]

    def keep_papers(self, left_tokens: int, summary_tokens: int) -> str:
        """Hooks print the papers after a compaction. One hook may print 10,000 characters."""
        names = ["rules.txt", "prices.txt"]
        tokens = (left_tokens - summary_tokens - KEPT_TOKENS) // len(names)
        for name in names:
            (self.project / name).write_text(name + filler(tokens))
        hooks = [{"type": "command", "command": f"cat {name}"} for name in names]
        events = {"SessionStart": [{"matcher": "compact", "hooks": hooks}]}
        write_json(self.project / ".claude/settings.local.json", {"hooks": events})
        return "The papers are in the project."

    def start(self, settings: Json) -> None:
        permissions = {"allow": ["Bash", "Agent"], "defaultMode": "default"}
        write_json(self.home / ".claude/settings.json", {"permissions": permissions, **settings})
        self.env |= {
            "ANTHROPIC_BASE_URL": self.server.url,
            "ANTHROPIC_API_KEY": DUMMY_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        # The id of the last record of each turn.
        self._turn_ends: list[str] = []
        self._last_reply = ""
        self.open()

    def stop(self) -> None:
        self._process.close()

    def prompt(self, text: str) -> None:
        self._process.send({"type": "user", "message": {"role": "user", "content": text}})
        while True:
            message = self._process.wait_for(lambda m: m["type"] in ("assistant", "result"))
            if message["type"] == "result":
                break
            self._last_reply = message["uuid"]
        if message["is_error"]:
            raise ClientError(f"the turn failed: {message.get('result')}")
        self._session: str = message["session_id"]
        self._turn_ends.append(self._last_reply)

    def compact(self) -> None:
        self.prompt("/compact")

    def set_window(self, size: str) -> None:
        self.prompt(f"/autocompact {size}")

    def resume(self) -> None:
        self._relaunch()

    def fork(self) -> None:
        self._relaunch("--fork-session")

    def revert(self) -> None:
        self._relaunch("--resume-session-at", self._turn_ends[-2])

    def change_model(self, model: str) -> None:
        self.prompt(f"/model {model}")

    def go_fast(self) -> None:
        # Whether the account may use fast mode is otherwise asked of Anthropic's own server.
        self.env["CLAUDE_CODE_SKIP_FAST_MODE_ORG_CHECK"] = "1"
        self._relaunch("--settings", '{"fastMode": true}')

    def _relaunch(self, *arguments: str) -> None:
        self.stop()
        self.open("--resume", self._session, *arguments)

    def open(self, *arguments: str) -> None:
        self._process = self.launch(*STREAMS, *arguments)


class ClaudeCodeWithPlugin(ClaudeCode):
    def open(self, *arguments: str) -> None:
        write_json(self.home / "plugin/.claude-plugin/plugin.json", {"name": "depot"})
        super().open("--plugin-dir", str(self.home / "plugin"), *arguments)


class ClaudeCodeInTerminal(ClaudeCode):
    """An interactive session makes requests on the side that `--print` does not."""

    def stop(self) -> None:
        self.terminal.leave("/exit")

    def prompt(self, text: str) -> None:
        self.terminal.submit(text, self.server.is_idle)
        self.wait_for_last_reply()
        self.terminal.wait_while("esc to interrupt")

    def resume(self) -> None:
        self.stop()
        self.open("--continue")

    def open(self, *arguments: str) -> None:
        answers_to_first_questions = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]]},
            "projects": {str(self.project): {"hasTrustDialogAccepted": True}},
        }
        write_json(self.home / ".claude.json", answers_to_first_questions)
        # Under a shifted clock, the client now and then exits before it has drawn anything.
        for attempts_left in reversed(range(START_ATTEMPTS)):
            self.terminal = Terminal([self.name, *arguments], self.env, self.project, self.trace)
            try:
                self.terminal.wait_for("❯")
                break
            except subprocess.CalledProcessError:
                if attempts_left == 0:
                    raise
