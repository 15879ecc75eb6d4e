"""Skills, MCP servers and subagents that a user has set up and never uses."""

import json
import sys
from pathlib import Path

from conformance.advice.story import Change
from conformance.clients.client import write_json
from conformance.server.protocol import Json
from conformance.server.script import filler
from conformance.session import Session, require

MCP_SERVER = Path(__file__).with_name("mcp_server.py")
# Each of these opens the name of one kind of thing, so that a request can be searched for it.
SKILL = "idle-skill"
TOOL = "idle_tool"
INSTRUCTIONS = "Idle server."
SUBAGENT = "idle-subagent"


def add_to_claude(session: Session) -> None:
    home = session.client.home
    add_skills(home / ".claude/skills", 10)
    for number in range(8):
        name = f"{SUBAGENT}-{number}"
        write_entry(home / f".claude/agents/{name}.md", name, filler(600))
    # Only the tools go of a server whose name the log does not spell out, so it says nothing else.
    servers = {"shop-mail": server(INSTRUCTIONS + filler(400)), "shop.chat": server("")}
    write_json(home / ".claude.json", {"mcpServers": servers})
    write_json(home / "plugin/.mcp.json", {"mcpServers": {"stock": server(INSTRUCTIONS)}})


def add_to_codex(session: Session) -> None:
    folder = session.client.home / ".codex"
    add_skills(folder / "skills", 150)
    with (folder / "config.toml").open("a") as config:
        for name, last_line in [("shop-mail", ""), ("stock", "enabled = true")]:
            settings = server(INSTRUCTIONS + filler(400))
            lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
            print(f"[mcp_servers.{name}]", *lines, last_line, sep="\n", file=config)


def add_to_copilot(session: Session) -> None:
    add_skills(session.client.home / ".copilot/skills", 40)


def add_skills(folder: Path, count: int) -> None:
    for number in range(count):
        name = f"{SKILL}-{number}-for-checking-the-orders-of-one-shed"
        write_entry(folder / name / "SKILL.md", name, filler(200))


def write_entry(file: Path, name: str, description: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"---\nname: {name}\ndescription: {description}\n---\nCheck the orders.\n")


def server(instructions: str) -> Json:
    return {"command": sys.executable, "args": [str(MCP_SERVER), TOOL, instructions]}


def are_gone(change: Change) -> None:
    before = change.before.main_requests()[-1]
    after = change.after.main_requests()[-1]
    for text in (SKILL, INSTRUCTIONS):
        require(before.mentions(text), f"the model would first be told of {text!r}")
    for text in (SKILL, TOOL, INSTRUCTIONS, SUBAGENT):
        require(not after.mentions(text), f"the model would no longer be told of {text!r}")
    tools_before, tools_after = (json.dumps(each.body.get("tools")) for each in (before, after))
    require(len(tools_after) <= len(tools_before), "no tool's definition would grow instead")


def skills_are_gone(change: Change) -> None:
    """The client's own skills must go too, since `audit` names them with the user's."""
    before = change.before.main_requests()[-1]
    after = change.after.main_requests()[-1]
    require(before.mentions(SKILL), "the model would first be told of the skills")
    for subject in change.finding["subjects"]:
        listing = f"<name>{subject['name']}</name>"
        require(not after.mentions(listing), f"{subject['name']} would no longer be listed")
    require(not after.mentions(SKILL), "the model would no longer be told of the skills")
