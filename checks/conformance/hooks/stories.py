"""Each story requires that a hook's message reached the user or the model, and not the other."""

import re
import time

from conformance.clients.client import DEFAULT_REPLY
from conformance.clients.process import comes_true
from conformance.hooks import setup
from conformance.server.request import Request
from conformance.server.script import Reply, filler
from conformance.server.tally import Kind
from conformance.session import Session, require
from conformance.stories import FIRST_PROMPT, LAST_PROMPT, SECOND_PROMPT

# Every message starts with the signature, and has one of the phrases.
SIGNATURE = "ctxrot: "
COST_ALERT = "This session has cost"
BUDGET = "This week's sessions have cost"
ADVICE = "pays back"
COLD = "The cache is cold"
HELD = "Your prompt was held"
NOTE_READY = "A hand-off note of"
SAME_ERROR = "the same error 3 times"
FULLNESS = "Your context is"

NOTE_ENDING = "End of the hand-off note."
NOTE_HEADING = "# Hand-off note from ctxrot"
SUMMARY = "The summary must keep"

REQUEST = "Count the orders of the northern depot."
FAILING_COMMAND = "cat the-orders-of-the-northern-depot.txt"
SKILL_LISTING = re.compile(r"- ctxrot:profile: .*?(\\n|\n)")
HOOK_FAILURE = re.compile(r"hook.{0,30}(error|failed)", re.IGNORECASE)
CALL_ID = re.compile(r"toolu_\w+")
# docs/conformance.md states this limit.
MOST_PLUGIN_TOKENS = 30
LONGER_THAN_THE_CACHE_SECONDS = 600


def times_in(request: Request, text: str) -> int:
    return sum(block.text.count(text) for block in request.blocks)


def words_on_screen(session: Session) -> str:
    """A phrase is found in this wherever its line was wrapped."""
    return " ".join(session.client.terminal.screen().split())


def require_never_sent(session: Session, *phrases: str) -> None:
    for phrase in phrases:
        is_sent = any(request.mentions(phrase) for request in session.client.server.requests)
        require(not is_sent, f"no request would have {phrase!r}")


def require_shown_once(session: Session, *phrases: str) -> None:
    comes_true(lambda: all(phrase in words_on_screen(session) for phrase in phrases), 10)
    screen = words_on_screen(session)
    require(not HOOK_FAILURE.search(screen), "no hook would fail")
    for phrase in phrases:
        require(screen.count(phrase) == 1, f"{phrase!r} would be on the screen once")


def require_told_to_model(session: Session, *phrases: str) -> None:
    """The history has each of these messages once, and no other."""
    request = session.last_request()
    screen = words_on_screen(session)
    for phrase in phrases:
        require(times_in(request, phrase) == 1, f"the model would be told {phrase!r} once")
        require(phrase not in screen, f"{phrase!r} would not be on the screen")
    require(times_in(request, SIGNATURE) == len(phrases), "the model would be told nothing else")


def submit_held(session: Session, prompt: str, answer: str) -> None:
    requests = len(session.entries(Kind.MAIN))
    session.client.terminal.command(prompt, answer)
    require(len(session.entries(Kind.MAIN)) == requests, f"{prompt!r} would send no request")


def start_with_plugin(session: Session) -> None:
    setup.put_ctxrot_on_path(session.client)
    session.client.stop()
    setup.install_plugin(session.client)
    session.client.open()


def start_with_pasted_hooks(session: Session) -> None:
    setup.put_ctxrot_on_path(session.client)
    session.client.stop()
    setup.paste_hooks(session.client)
    session.client.open()


def healthy_work(session: Session) -> list[str]:
    """Gives the text of each request, without the ids that differ from run to run."""
    client = session.client
    start = len(client.server.requests)
    session.ask(
        FIRST_PROMPT,
        Reply(call=client.shell_call("echo seventeen")),
        Reply(call=client.shell_call(FAILING_COMMAND)),
        Reply("Seventeen."),
    )
    session.ask(SECOND_PROMPT)
    texts = []
    for request in client.server.requests[start:]:
        texts.append(CALL_ID.sub("", "\n".join(block.text for block in request.blocks)))
    return texts


def healthy_session(session: Session) -> None:
    """The same work without the plugin and with it. Only the skill's line may be added."""
    for folder in (setup.REPOSITORY, setup.REPOSITORY / "plugin"):
        setup.run(session.client, "claude", "plugin", "validate", "--strict", str(folder))
    plain = healthy_work(session)
    plain_tokens = session.last_request().tokens
    start_with_plugin(session)
    with_plugin = healthy_work(session)

    require(bool(SKILL_LISTING.search(with_plugin[0])), "the skill would be listed")
    has_run = any(session.client.home.glob(".cache/ctxrot/*"))
    require(has_run, "the hooks would have read the session")
    without_skill = [SKILL_LISTING.sub("", text) for text in with_plugin]
    require(without_skill == plain, "the requests would gain nothing but the skill's line")
    added = session.last_request().tokens - plain_tokens
    require(added <= MOST_PLUGIN_TOKENS, f"the plugin would not add {added} tokens")


def fail_repeatedly(session: Session, times: int) -> None:
    def failure() -> Reply:
        """A client writes its log a moment late, and a hook counts the earlier errors there. So the
        reply takes a second, as a model's does."""
        time.sleep(1)
        return Reply(call=session.client.shell_call(FAILING_COMMAND))

    session.ask(REQUEST, *[failure] * times, Reply(DEFAULT_REPLY))


def messages(session: Session) -> None:
    """A session that grows large, passes each limit, loops, and is compacted."""
    start_with_plugin(session)
    session.ask(SECOND_PROMPT, Reply("These.", reasoning=filler(320_000)))
    session.ask("And the others?")
    session.ask(LAST_PROMPT)
    require_shown_once(session, ADVICE)

    limits = {"cost-alert": 1, "weekly-budget": 2, "tell-context-at": [50]}
    setup.configure_ctxrot(session.client, limits)
    fail_repeatedly(session, 4)
    told = [request.mentions(SAME_ERROR) for request in session.requests(Kind.MAIN)[-3:]]
    require(told == [False, True, True], "the third error would bring the message")
    require_shown_once(session, ADVICE, COST_ALERT, BUDGET)
    require_told_to_model(session, SAME_ERROR, FULLNESS)

    # After `/compact`, the client would also put the hook's output in the new history.
    session.ask("List them all.", Reply("These.", reasoning=filler(40_000)))
    session.ask("Go on.")
    require_never_sent(session, COST_ALERT, BUDGET, ADVICE)
    summary_request = session.last_request(Kind.COMPACTION)
    require(summary_request.mentions(SUMMARY), "the compaction would be told what to keep")
    is_leaked = any(request.mentions(SUMMARY) for request in session.requests(Kind.MAIN))
    require(not is_leaked, "only the compaction would be told what to keep")


def cold_prompt(session: Session) -> None:
    """The user is warned on a resume, and at a prompt. Then, by the setting, one is held."""
    client = session.client
    client.shift_clock()
    start_with_pasted_hooks(session)
    session.ask(FIRST_PROMPT, Reply("Seventeen.", reasoning=filler(130_000)))
    session.ask(SECOND_PROMPT)

    client.pause(LONGER_THAN_THE_CACHE_SECONDS)
    client.resume()
    require_shown_once(session, COLD)
    session.ask("And the others?")
    require_shown_once(session, COLD)
    require(session.entries(Kind.MAIN)[-1].tokens.cache_read == 0, "the cache would be cold")

    client.pause(2 * LONGER_THAN_THE_CACHE_SECONDS)
    session.ask("And the rest?")
    require_shown_once(session, f"{COLD} after 20m")

    setup.configure_ctxrot(client, {"hold-cold-prompt": True})
    client.pause(LONGER_THAN_THE_CACHE_SECONDS)
    submit_held(session, LAST_PROMPT, "held")
    # The client puts a held prompt back for editing.
    client.terminal.press("C-u")
    session.ask(LAST_PROMPT)
    require(times_in(session.last_request(), LAST_PROMPT) == 1, "the prompt would be sent once")
    require_shown_once(session, HELD)
    require_never_sent(session, SIGNATURE)


def require_whole_note(request: Request) -> None:
    for text in (NOTE_HEADING, REQUEST, NOTE_ENDING):
        require(times_in(request, text) == 1, f"the request would have {text!r} once")


def carry_over(session: Session, prompt: str) -> None:
    """The session so far must have had `REQUEST`, which only the note can bring back."""
    client = session.client
    submit_held(session, prompt, NOTE_READY)
    client.clear()
    session.ask("Carry on.")
    require_whole_note(session.last_request())
    session.ask("And then?")
    require_whole_note(session.last_request())
    require_never_sent(session, NOTE_READY)

    client.clear()
    session.ask("Something else.")
    require(not session.last_request().mentions(NOTE_HEADING), "a second /clear would stay clear")


def handoff(session: Session) -> None:
    start_with_plugin(session)
    session.ask(SECOND_PROMPT)
    session.client.clear()
    session.ask(REQUEST)
    request = session.last_request()
    is_clear = not request.mentions(SECOND_PROMPT) and not request.mentions(NOTE_HEADING)
    require(is_clear, "a plain /clear would stay clear")
    carry_over(session, "/ctxrot:handoff")


def other_host(session: Session, errors_until_told: int) -> None:
    """A message to the user, one to the model, a held prompt and a hand-off."""
    setup.configure_ctxrot(session.client, {"cost-alert": 0.01})
    start_with_pasted_hooks(session)
    fail_repeatedly(session, errors_until_told)
    require_shown_once(session, COST_ALERT)
    require_told_to_model(session, SAME_ERROR)
    carry_over(session, "ctxrot handoff")
    require_never_sent(session, COST_ALERT)
