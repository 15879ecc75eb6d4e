"""The scenarios of OpenCode, whose sessions are rows of a database that it writes all the time."""

import os
from functools import partial

from conformance import stories, trigger
from conformance.advice.scenarios import STEEP, cap_output, compact_earlier
from conformance.clients.opencode import OpenCode, OpenCode2
from conformance.clients.process import JsonProcess
from conformance.scenario import Scenario
from conformance.server.script import Reply, filler
from conformance.session import Session, require

TRIGGERS = {OpenCode: 168_000, OpenCode2: 170_000}
OPUS = {"model": "anthropic/claude-opus-4-8"}
NO_COMPACTION = {"compaction": {"auto": False}}


def watched(session: Session) -> None:
    """`watch` must come to the last context, and never take the session for a rewritten one."""
    client = session.client
    session.ask(stories.FIRST_PROMPT)
    command = [os.environ["CTXROT_BIN"], "watch", "--json"]
    trace = client.trace.with_name("watch.txt")
    watch = JsonProcess(command, {"HOME": str(client.home)}, client.project, trace)
    watch.wait_for(lambda stats: stats["usage"]["turns"] == 1)
    call = Reply(filler(500), client.shell_call("sleep 2; echo nine"))
    session.ask(stories.SECOND_PROMPT, call, call, Reply("There are nine."))
    latest = watch.wait_for(lambda stats: stats["usage"]["turns"] == 4)
    sent = session.last_request().tokens
    require(latest["context"]["tokens"] == sent, "watch would show the last context")
    require("rewritten" not in trace.read_text(), "watch would read only what is new")


def scenarios_of(client: type[OpenCode]) -> list[Scenario]:
    compaction = partial(trigger.automatic_compaction, expected=TRIGGERS[client])
    return [
        Scenario(client, "auto-compaction", compaction),
        Scenario(client, "tools", stories.tools),
        Scenario(client, "subagent", stories.subagent),
        Scenario(client, "fork", stories.fork),
        Scenario(client, "watch", watched),
        Scenario(client, "paste-output-cap", cap_output(), OPUS),
        Scenario(client, "paste-input-limit", compact_earlier(STEEP), OPUS | NO_COMPACTION),
    ]


OPENCODE = scenarios_of(OpenCode) + scenarios_of(OpenCode2)
