"""A database that the real Python ctxrot 0.1.2 has written. That package needs DSPy 3.1."""

import os
import subprocess
from pathlib import Path

import dspy
import pytest
from ctxrot_dspy import CtxRotStore, analyze_session
from programs import run_react, step

python_ctxrot = pytest.importorskip("ctxrot")

STEPS = [
    step("First find out which bridge the question is about 🌉.", "forbidden"),
    *[step("Nothing useful came back, so I will try the same search once more.", "builder")] * 3,
]
SCORES = ("has_content", "repetition", "efficiency")


@pytest.mark.parametrize("store_content", [True, False])
def test_a_database_gives_the_analysis_of_its_own_export(server, record, store_content):
    from ctxrot.export import stream_export

    record()
    theirs = python_ctxrot.CtxRotCallback(db_path="ctxrot.db", store_content=store_content)
    dspy.configure(callbacks=[theirs])
    run_react(server, STEPS[:1])
    run_react(server, STEPS)
    their_store = python_ctxrot.CtxRotStore("ctxrot.db", read_only=True)
    ids = their_store.get_session_ids()
    with open("export.jsonl", "w", encoding="utf-8") as export:
        stream_export(their_store, iter(ids), export, fmt="ctxrot")

    # The recorder still has the database open, so its rows are in the write-ahead log.
    files = [Path("ctxrot.db"), Path("ctxrot.db-wal")]
    before = [file.read_bytes() for file in files]
    store = CtxRotStore("ctxrot.db", read_only=True)
    assert store.get_session_ids() == ids
    assert analyze_session(store)["session"]["id"] == ids[-1]
    for session in ids:
        ours = analyze_session(store, session)
        expected = python_ctxrot.analyze_session(their_store, session)
        for name in SCORES:
            assert scores_like(ours[name], expected[name]) == expected[name]
        assert ours["summary"].items() >= expected["summary"].items()
        assert ours["summary"] == analyze_session(session, "export.jsonl")["summary"]

    subprocess.run([os.environ["CTXROT_BIN"], "reset", "--db", "ctxrot.db", "--yes"], check=True)
    assert [file.read_bytes() for file in files] == before


def scores_like(ours, theirs):
    """Our rows, without the keys that we add."""
    if not isinstance(theirs, list):
        return ours
    return [{key: row[key] for key in other} for row, other in zip(ours, theirs, strict=True)]
