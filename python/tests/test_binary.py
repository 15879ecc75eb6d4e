import os
import sys
from pathlib import Path

import dspy
import pytest
from ctxrot_dspy import CtxRotStore, analyze_session, run_deep_analysis
from programs import echo_number, input_tokens

REPORTS_ITS_CALL = """
import json, os, sys
if sys.argv[1:] == ["--version"]:
    print("ctxrot 0.1.0")
else:
    print("Send it?", file=sys.stderr)
    print(json.dumps({"arguments": sys.argv[1:], "key": os.environ.get("OPENAI_API_KEY")}))
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Call it with a script, to make that the only ctxrot on PATH."""

    def install(source):
        path = tmp_path / "ctxrot"
        path.write_text(f"#!{sys.executable}\n{source}")
        path.chmod(0o700)

    monkeypatch.delenv("CTXROT_BIN")
    monkeypatch.setenv("PATH", str(tmp_path))
    return install


def test_a_session_is_chosen_by_id_or_path(server, record, logs):
    record()
    server.answer = echo_number
    dspy.settings.lm("#7")
    dspy.settings.lm("#8")
    for events in logs.sessions():
        name = events[0]["session"]
        for session in (name, logs.folder / f"{name}.jsonl"):
            rows = analyze_session(session, path=logs.folder)["efficiency"]
            assert [row["prompt_tokens"] for row in rows] == input_tokens(events)


def test_a_failure_carries_the_binarys_message(tmp_path):
    with pytest.raises(RuntimeError, match="exited with status .*absent"):
        analyze_session("absent", path=tmp_path)


def test_the_python_ctxrots_arguments_become_flags_and_nothing_is_asked(stand_in, tmp_path):
    stand_in(REPORTS_ITS_CALL)
    store = CtxRotStore(tmp_path / "ctxrot.db")
    call = run_deep_analysis(store, session_id="abc", query="Why?", max_iterations=3)
    flags = ["--json", "--query=Why?", "--max-iters=3", "-y", "--", "abc"]
    assert call["arguments"] == ["deep-analyze", f"--db={tmp_path / 'ctxrot.db'}", *flags]


def test_options_become_flags_and_the_key_does_not(stand_in):
    stand_in(REPORTS_ITS_CALL)
    call = run_deep_analysis(
        "abc",
        Path("logs"),
        query="-why so slow?",
        model="big",
        sub_model="small",
        max_iters=3,
        max_calls=0,
        max_cost=0.5,
        api_key="dummy",
        api_base="http://127.0.0.1:1/v1",
        env_file=Path("keys.env"),
        yes=True,
    )
    assert call["arguments"] == [
        *["deep-analyze", "--dir=logs", "--json", "--query=-why so slow?", "--model=big"],
        *["--sub-model=small", "--max-iters=3", "--max-calls=0", "--max-cost=0.5"],
        *["--api-base=http://127.0.0.1:1/v1", "--env-file=keys.env", "-y", "--", "abc"],
    ]
    assert call["key"] == "dummy"
    assert "OPENAI_API_KEY" not in os.environ


def test_the_question_reaches_the_terminal_by_default(stand_in, capfd):
    stand_in(REPORTS_ITS_CALL)
    call = run_deep_analysis()
    assert call == {"arguments": ["deep-analyze", "--dir=.ctxrot", "--json"], "key": None}
    assert capfd.readouterr().err == "Send it?\n"


def test_a_missing_binary_is_explained(stand_in, monkeypatch):
    with pytest.raises(FileNotFoundError, match="No ctxrot on PATH.*CTXROT_BIN"):
        analyze_session()
    monkeypatch.setenv("CTXROT_BIN", "gone")
    with pytest.raises(FileNotFoundError, match="CTXROT_BIN is gone"):
        analyze_session()


def test_the_python_package_of_the_same_name_is_refused(stand_in):
    stand_in("raise SystemExit('No such option: --version')")
    with pytest.raises(RuntimeError, match="unrelated Python package"):
        analyze_session()
