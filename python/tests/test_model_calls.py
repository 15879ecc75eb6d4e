import uuid

import dspy
import pytest
from ctxrot_dspy import CtxRotCallback, analyze_session
from programs import NATIVE_TOOLS, Questions, echo_number, input_tokens
from scripted_server import Answer


def test_each_bare_call_is_a_session(server, record, logs):
    record(store_content=True)
    server.answer = echo_number
    dspy.settings.lm("#7")
    dspy.settings.lm("#8")
    first, second = sorted(logs.sessions(), key=input_tokens)
    start, call, end = first
    assert (start["name"], end["state"], input_tokens(second)) == ("LM", "completed", [8])
    assert call["prompt"] == {"messages": [{"role": "user", "content": "#7"}]}
    assert "reply 7" in call["completion"]


def test_a_failed_call_has_no_usage_and_ends_the_session(server, record, logs, caplog):
    record(store_content=True)
    answers = iter([Answer({"answer": "fine"})])
    server.answer = lambda request: next(answers, Answer(text="no entry", status=401))
    with pytest.raises(Exception, match="no entry"):
        Questions()(["first", "second"])
    good, failed, *_ = logs.events("model_call")
    assert good["usage"]["input_tokens"] == 100
    assert "no entry" in failed["error"]
    assert failed.keys().isdisjoint({"usage", "cost_usd", "completion"})
    assert analyze_session()["summary"]["terminal_state"] == "errored"
    assert "ctxrot" not in caplog.text


@pytest.mark.parametrize("settings", [{}, {"disable_history": True}, {"max_history_size": 0}])
def test_a_cache_hit_is_free(server, record, logs, settings):
    record(cache=True, store_content=True)
    server.answer = echo_number
    with dspy.context(**settings):
        Questions()([f"{uuid.uuid4()} #40"] * 2)
    paid, hit = logs.events("model_call")
    assert len(server.requests) == 1
    assert (paid["usage"]["input_tokens"], paid.get("cached"), hit["cached"]) == (40, None, True)
    assert hit.keys().isdisjoint({"usage", "cost_usd"})
    assert analyze_session()["summary"]["onset_iteration"] is None


def test_two_recorders_without_history_leave_dspys_own_tracking_alone(server, record, logs):
    recorders = [record(), CtxRotCallback()]
    server.answer = echo_number
    with dspy.context(callbacks=recorders, disable_history=True, track_usage=True):
        before = dspy.settings.copy()
        result = Questions()(["#5", "#6"])
        assert dspy.settings.copy() == before
    assert result.get_lm_usage()["openai/gpt-4o-mini"]["prompt_tokens"] == 11
    assert [input_tokens(session) for session in logs.sessions()] == [[5, 6], [5, 6]]


def test_missing_usage_warns_once(server, record, logs, caplog):
    record()
    server.answer = lambda request: Answer({"answer": "fine"}, tokens=None)
    Questions()(["first", "second"])
    calls = logs.events("model_call")
    assert [(call.get("usage"), call.get("cached")) for call in calls] == [(None, None)] * 2
    assert caplog.text.count("ctxrot found no token usage") == 1


def test_an_lm_that_wraps_another_is_counted_once(server, record, logs):
    class Proxy(dspy.BaseLM):
        @dspy.utils.callback.with_callbacks
        def __call__(self, prompt):
            return dspy.settings.lm(prompt)

    record()
    server.answer = echo_number
    Proxy("proxy")("#9")
    assert (logs.events()[0]["name"], input_tokens(logs.events())) == ("Proxy", [9])


def test_another_question_is_a_fresh_context(server, record, logs):
    record(store_content=True)
    server.answer = echo_number
    Questions()(["Who built it? #1", "When was it opened? #2", "When was it opened? #2"])
    prompts = [call["prompt"] for call in logs.events("model_call")]
    assert prompts == [{"messages": request["messages"]} for request in server.requests]


def test_a_growing_string_is_cut_by_code_points(server, record, logs):
    class Growing(dspy.Module):
        def forward(self):
            for prompt in ["🌉é #1", "other #2", "🌉é #1 and #3"]:
                dspy.settings.lm(prompt)

    record(store_content=True)
    server.answer = echo_number
    Growing()()
    rest = [{"role": "user", "content": " and #3"}]
    delta = {"base": "c1", "keep": 0, "keep_chars": 5, "messages": rest}
    assert logs.events("model_call")[2]["prompt"] == delta
    assert logs.exported_prompts() == [request["messages"] for request in server.requests]


@pytest.mark.parametrize("adapter", [dspy.ChatAdapter, dspy.XMLAdapter])
def test_an_image_is_stored_as_it_was_sent(server, record, logs, adapter):
    class Describe(dspy.Signature):
        picture: dspy.Image = dspy.InputField()
        answer: str = dspy.OutputField()

    record(store_content=True)
    server.script(Answer({"answer": "a dot"}))
    with dspy.context(adapter=adapter()):
        dspy.Predict(Describe)(picture=dspy.Image("data:image/png;base64,iVBORw0KGgo="))
    assert logs.exported_prompts() == [server.requests[0]["messages"]]


@pytest.mark.skipif(NATIVE_TOOLS, reason="an LM takes no OpenAI messages")
def test_a_native_call_in_a_list_reply_is_logged(server, record, logs):
    record(store_content=True)
    server.script(Answer(text="Looking.", tool=("search", {"query": "x"})))
    dspy.settings.lm(messages=[{"role": "user", "content": "Find x."}])
    _, call, tool, _ = logs.events()
    assert (call["completion"], tool["name"]) == ("Looking.", "search")
    assert tool["input"] == {"query": "x"}
