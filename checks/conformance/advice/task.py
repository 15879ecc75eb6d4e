"""A long task, and the scripted agent that works through it. The agent takes the same steps under
any settings, except that it fetches things again after a compaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from conformance.server.cache import HOUR
from conformance.server.request import CHARACTERS_PER_TOKEN
from conformance.server.script import LateReply, Reply, filler
from conformance.server.tally import Kind
from conformance.session import Session

# What real agents do at a compaction, in tokens. docs/methodology.md says how it was measured.
SUMMARY = 5_500
AFTER_COMPACTION = 12_900
REGROWTH = 12_600
REGROWTH_TURNS = 20

STEPS_PER_PROMPT = 10
# At most what a call, and the client's notes on its result, add to a step.
CALL_TOKENS = 300


@dataclass(frozen=True)
class Step:
    """A command that prints so many bytes, and what the model writes before it."""

    bytes: int
    fails: bool = False
    remark_bytes: int = 480


@dataclass(frozen=True)
class Task:
    length: int
    # These are taken in turn, over and over.
    steps: Sequence[Step]
    # How long the user is away before each prompt but the first.
    pause_seconds: int = 0
    # Whether the task begins with papers that the client sends again after each compaction.
    has_papers: bool = False
    sessions: int = 1

    @property
    def largest_step_tokens(self) -> int:
        largest = max(step.bytes + step.remark_bytes for step in self.steps)
        return largest // CHARACTERS_PER_TOKEN + CALL_TOKENS + REGROWTH // REGROWTH_TURNS


def write_command(session: Session) -> None:
    (session.client.project / "check.sh").write_text('cat "$1.txt"; test -z "$2"\n')


def orders(part: int, size: int) -> str:
    """Lines that no other part has, since a client may take repetition for a loop."""
    numbers = range(part * 10_000, part * 10_000 + size // 30 + 1)
    lines = [f"Order {n} has {n * 7919 % 1009} items in shed {n % 13}.\n" for n in numbers]
    return "".join(lines)[:size]


def perform(task: Task, session: Session) -> None:
    """Each session starts in a new process, with nothing in the server's cache."""
    tag = session.client.summary_tag
    summary = Reply(f"<{tag}>{session.client.summary_heading}{filler(SUMMARY)}</{tag}>")
    session.script.set_default(Kind.COMPACTION, summary)
    prompts = []
    if task.has_papers:
        prompts = ["Here come the papers.", session.client.keep_papers(AFTER_COMPACTION, SUMMARY)]
    for _ in range(task.sessions):
        session.client.server.skip(HOUR)
        session.client.start_again()
        started_at = len(session.outcome.tally)
        for prompt in prompts:
            session.ask(prompt)
        take_steps(task, session, started_at)


def take_steps(task: Task, session: Session, started_at: int) -> None:
    """`started_at` is the length of the tally when the session began."""
    for first in range(0, task.length, STEPS_PER_PROMPT):
        if first and task.pause_seconds:
            session.client.pause(task.pause_seconds)
        replies: list[LateReply] = []
        for number in range(first, min(first + STEPS_PER_PROMPT, task.length)):
            step = task.steps[number % len(task.steps)]
            replies.append(partial(reply_for, step, number, session, started_at))
        session.ask(f"Check the orders from part {first} on.", *replies, Reply("They are sound."))


def reply_for(step: Step, number: int, session: Session, started_at: int) -> Reply:
    size = step.bytes
    kinds = [entry.kind for entry in session.outcome.tally[started_at:]]
    if is_fetching_again(kinds):
        size += REGROWTH // REGROWTH_TURNS * CHARACTERS_PER_TOKEN
    (session.client.project / f"part-{number}.txt").write_text(orders(number, size))
    command = f"sh check.sh part-{number}" + (" strict" if step.fails else "")
    return Reply(orders(-number - 1, step.remark_bytes), session.client.shell_call(command))


def is_fetching_again(kinds: list[Kind]) -> bool:
    """Whether the session has compacted within its last turns. A turn that ends the work on a
    prompt fetches nothing, so two more turns make up for those."""
    turns = REGROWTH_TURNS + REGROWTH_TURNS // STEPS_PER_PROMPT
    return Kind.COMPACTION in kinds[-turns:]
