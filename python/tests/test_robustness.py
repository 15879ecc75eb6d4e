import asyncio
import copy
import gc
import pickle
import stat
import tracemalloc
import uuid

import dspy
import pytest
from programs import Questions, echo_number, input_tokens


class Runs(dspy.Module):
    def forward(self, work):
        return work()

    async def aforward(self, work):
        return await work()


def test_logs_are_private_and_named_for_their_session(record, logs):
    record()
    Runs()(lambda: 1)
    [path] = logs.folder.iterdir()
    assert path.name == f"{logs.events()[0]['session']}.jsonl"
    assert [stat.S_IMODE(each.stat().st_mode) for each in (logs.folder, path)] == [0o700, 0o600]


def test_events_are_on_disk_while_the_run_goes_on(server, record, logs):
    record()
    server.answer = echo_number
    seen = Runs()(lambda: dspy.settings.lm("#1") and logs.events())
    assert [event["type"] for event in seen] == ["session_start", "model_call"]


def test_an_existing_log_is_never_touched(record, logs, monkeypatch):
    record()
    monkeypatch.setattr(
        "ctxrot_dspy._log.uuid", type("Same", (), {"uuid4": lambda: uuid.UUID(int=0)})
    )
    Runs()(lambda: 1)
    first = logs.text()
    assert Runs()(lambda: 2) == 2
    assert logs.text() == first


def test_an_unwritable_folder_warns_once(server, record, tmp_path, caplog):
    (tmp_path / "file").touch()
    record(path=tmp_path / "file/logs")
    server.answer = echo_number
    assert [Questions()([f"#{n}"]).answer for n in (1, 2)] == ["reply 1", "reply 2"]
    assert [entry.name for entry in caplog.records] == ["ctxrot_dspy"]
    assert "could not record to" in caplog.text


def test_values_that_json_lacks_become_text(record, logs):
    class Unprintable:
        def __str__(self):
            raise ValueError

    def odd(value):
        return cycle

    cycle = ["half \ud83d"]
    cycle.append(cycle)
    record(store_content=True)
    value = {"nan": float("nan"), (1, 2): b"x", "object": Unprintable()}
    assert Runs()(lambda: dspy.Tool(odd)(value=value)) is cycle
    [call] = logs.events("tool_call")
    stored = {"nan": "nan", "(1, 2)": "b'x'", "object": "<Unprintable>"}
    assert call["input"] == {"value": stored}
    assert (call["output"], call["result_bytes"]) == ('["half \ufffd", "..."]', 19)


def test_a_cancelled_run_is_errored(record, logs):
    async def cancel():
        raise asyncio.CancelledError

    record()
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(Runs().acall(cancel))
    [end] = logs.events("session_end")
    assert (end["state"], end["error"]) == ("errored", "CancelledError")


def test_copied_settings_write_to_the_same_session(server, record, logs):
    def ask_with_copies():
        with dspy.context(callbacks=copy.deepcopy(dspy.settings.callbacks)):
            dspy.settings.lm.copy()("#3")

    record()
    server.answer = echo_number
    Runs()(ask_with_copies)
    assert (logs.events()[0]["name"], input_tokens(logs.events())) == ("Runs", [3])


def test_settings_pickled_in_mid_run_record_again(server, record, logs):
    record(store_content=True)
    server.answer = echo_number
    saved = Runs()(lambda: pickle.dumps(dict(dspy.settings.copy(), trace=[], lm=None)))
    with dspy.context(callbacks=pickle.loads(saved)["callbacks"]):
        dspy.settings.lm("#4")
    _, (_, call, _) = sorted(logs.sessions(), key=len)
    assert call["prompt"]["messages"][0]["content"] == "#4"


def test_a_recorder_that_is_set_twice_logs_once(server, record, logs):
    recorder = record()
    dspy.settings.lm.callbacks = [recorder]
    server.answer = echo_number
    Questions()(["#3"])
    assert input_tokens(logs.events()) == [3]


def test_memory_does_not_grow_with_the_run(record, logs):
    class Quiet(dspy.BaseLM):
        @dspy.utils.callback.with_callbacks
        def __call__(self, prompt):
            return ["fine"]

    def held_after(calls):
        for number in range(calls):
            lm(f"{number} {'x' * 10_000}")
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    def growth():
        warm = held_after(50)
        return held_after(300) - warm

    lm = Quiet("quiet")
    record(store_content=True)
    tracemalloc.start()
    try:
        # Keeping every prompt would take 3 MB.
        assert Runs()(growth) < 100_000
    finally:
        tracemalloc.stop()
    assert len(logs.events("model_call")) == 350
