"""Programs that were written for the Python ctxrot, with only their import line changed."""

import json
import os
import pickle
import subprocess
from pathlib import Path

import dspy
import pytest
from ctxrot_dspy import CtxRotCallback, CtxRotStore, analyze_session
from programs import echo_number


@pytest.mark.parametrize("database", ["ctxrot.db", "runs/nightly.db"])
def test_the_quickstart_records_and_analyzes(server, record, database):
    store = CtxRotStore(database, read_only=True)
    assert store.get_latest_session_id() is None
    callback = record(db_path=database, store_content=True)
    server.answer = echo_number
    dspy.settings.lm("#7")
    first = callback.session_id
    dspy.settings.lm("#8")

    assert not Path(database).exists()
    assert store.get_session_ids() == [first, callback.session_id]
    assert store.get_session_ids(terminal_state="errored") == []
    assert store.get_session("absent") is None
    assert store.get_session(first)["terminal_state"] == "completed"
    [call] = store.get_growth_data(first)
    assert store.get_session_summary(first)["total_prompt"] == call["prompt_tokens"] > 0
    for analysis in (
        analyze_session(store, first),
        analyze_session(store, session_id=first),
        analyze_session(store=store, session_id=first),
    ):
        assert analysis["session"]["id"] == first

    command = [os.environ["CTXROT_BIN"], "analyze", "--json", "--db", database, "-s", first]
    assert json.loads(subprocess.check_output(command)) == analyze_session(store, first)
    store.close()


def test_a_database_can_be_named_by_position_and_survives_pickling(server, record):
    record()
    server.answer = echo_number
    copy = pickle.loads(pickle.dumps(CtxRotCallback("runs.db")))
    dspy.configure(callbacks=[copy])
    dspy.settings.lm("#7")
    assert CtxRotStore("runs.db").get_session_ids() == [copy.session_id]
