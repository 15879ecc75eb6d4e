"""What a user does to have a client run ctxrot."""

import json
import os
import subprocess
from pathlib import Path

from conformance.clients.client import Client, write_json
from conformance.server.protocol import Json
from conformance.session import require

REPOSITORY = Path(__file__).resolve().parents[3]
HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
}


def run(client: Client, *command: str) -> str:
    """Runs a command in the user's shell, and gives its output."""
    done = subprocess.run(
        command,
        env=client.env,
        cwd=client.project,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    said = " ".join((done.stdout + done.stderr).split())
    require(done.returncode == 0, f"`{' '.join(command)}` would succeed, and not say: {said}")
    return done.stdout


def put_ctxrot_on_path(client: Client) -> None:
    (client.commands / "ctxrot").symlink_to(os.environ["CTXROT_BIN"])


def configure_ctxrot(client: Client, settings: Json) -> None:
    """The next hook that runs has these settings."""
    file = client.home / ".config/ctxrot/config.toml"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))


def paste_hooks(client: Client) -> None:
    """Adds what `ctxrot hook --init` prints to the settings, for the client's next start."""
    file = client.home / HOOK_FILES[client.name]
    settings = json.loads(file.read_text()) if file.exists() else {}
    write_json(file, settings | json.loads(run(client, "ctxrot", "hook", "--init", client.name)))


def install_plugin(client: Client) -> None:
    """Installs the repository's plugin, for Claude Code's next start."""
    run(client, "claude", "plugin", "marketplace", "add", str(REPOSITORY))
    run(client, "claude", "plugin", "install", "ctxrot@ctxrot")
