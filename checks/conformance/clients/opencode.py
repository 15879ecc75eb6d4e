"""OpenCode 1 and 2, driven through `opencode run`, with a process for each prompt."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import ClassVar

from conformance.clients.client import DUMMY_KEY, UNLOGGED_REQUESTS, Client, write_json
from conformance.clients.process import TIMEOUT_SECONDS, ClientError
from conformance.server.protocol import Json
from conformance.server.request import Request
from conformance.server.script import Reply, ToolCall
from conformance.server.tally import Kind

SUBAGENT_MARK = "This is a subagent's task."
# Version 2 has this in its request for a first summary, and in that for an update of one.
SUMMARY_MARK = "You MUST use this format for your response"


class OpenCode(Client):
    name = "opencode"
    package = "opencode-ai"
    version = "1.19.5"
    other_model = "claude-sonnet-4-5"
    unlogged: ClassVar[dict[Kind, str | None]] = {Kind.TITLE: UNLOGGED_REQUESTS}
    fork_copies_usage = True
    run_options: ClassVar[list[str]] = []
    session_table = "session"
    summary_heading = "\n## Objective\n"

    def classify(self, request: Request) -> Kind:
        if request.mentions("title generator") or request.mentions("You name conversations"):
            return Kind.TITLE
        if not request.body.get("tools") or SUMMARY_MARK in request.blocks[-1].text:
            return Kind.COMPACTION
        if request.mentions(SUBAGENT_MARK) and not request.mentions("Have a subagent"):
            return Kind.SUBAGENT
        return Kind.MAIN

    def default_reply(self, kind: Kind) -> Reply:
        if kind == Kind.TITLE:
            return Reply("Open orders")
        if kind == Kind.COMPACTION:
            return Reply("## Objective\n- The user is checking the shop's orders.")
        return super().default_reply(kind)

    def logs(self) -> list[Path]:
        """ctxrot names a session by the database's path with the session's id added."""
        database = self.home / ".local/share/opencode/opencode.db"
        if not database.exists():
            return []
        query = f"SELECT id FROM {self.session_table} WHERE parent_id IS NULL"
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
            return sorted(database / session for (session,) in connection.execute(query))

    def shell_call(self, command: str) -> ToolCall:
        return ToolCall("bash", {"command": command, "description": "Look"})

    def subagent_calls(self, task: str) -> list[ToolCall]:
        prompt = f"{SUBAGENT_MARK} {task}"
        arguments = {"description": "Count orders", "prompt": prompt, "subagent_type": "general"}
        return [ToolCall("task", arguments)]

    def start(self, settings: Json) -> None:
        options = {"baseURL": self.server.url + "/v1", "apiKey": DUMMY_KEY}
        own = {"provider": {"anthropic": {"options": options}}, "permission": "allow"}
        write_json(self.home / ".config/opencode/opencode.json", own | settings)
        self.env |= {"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"}
        self.env |= {"ANTHROPIC_API_KEY": DUMMY_KEY, "npm_config_offline": "true"}
        self._model = settings.get("model", "claude-haiku-4-5").removeprefix("anthropic/")
        self.open()

    def open(self) -> None:
        self._session_options: list[str] = []

    def stop(self) -> None:
        """No process outlasts its prompt."""

    def prompt(self, text: str) -> None:
        model = ["--model", f"anthropic/{self._model}"]
        self._run("run", *self.run_options, *model, *self._session_options, stdin=text)
        self._session_options = ["--continue"]

    def fork(self) -> None:
        self._session_options = ["--continue", "--fork"]

    def wait_for_last_reply(self) -> None:
        """A prompt's process has stored its replies when it ends."""

    def change_model(self, model: str) -> None:
        self._model = model

    def _run(self, *arguments: str, stdin: str) -> None:
        done = subprocess.run(
            [self.name, *arguments],
            env=self.env | {"PWD": str(self.project)},
            cwd=self.project,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        with self.trace.open("a") as trace:
            print(">", *arguments, "\n", done.stdout[:2000], done.stderr, file=trace)
        if done.returncode != 0:
            raise ClientError(f"`{self.name} {arguments[0]}` failed; see {self.trace}")


class OpenCode2(OpenCode):
    name = "opencode2"
    package = "@opencode/cli"
    version = "2.2.5"
    run_options: ClassVar[list[str]] = ["--standalone", "--auto"]
    session_table = "session_v2"

    def shell_call(self, command: str) -> ToolCall:
        return ToolCall("shell", {"command": command})

    def subagent_calls(self, task: str) -> list[ToolCall]:
        prompt = f"{SUBAGENT_MARK} {task}"
        arguments = {"description": "Count orders", "prompt": prompt, "agent": "general"}
        return [ToolCall("subagent", arguments)]
