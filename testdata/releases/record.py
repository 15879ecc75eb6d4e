"""Records three DSPy programs into the current folder. `freeze.py` runs this."""

from pathlib import Path
from unittest import mock

import dspy
from ctxrot_dspy import CtxRotCallback
from programs import run_react, step
from scripted_server import Answer, ScriptedServer
from test_rlm import action, make_rlm

# The recorder logs the current folder, which would be one of the machine that records.
PROJECT = Path("/home/ada/bridges")


def react(server: ScriptedServer) -> None:
    run_react(server, [step("Look it up.", "the bridge"), step("Try the builder.", "Marchand")])


def rlm(server: ScriptedServer) -> None:
    server.script(
        action('print(llm_query("Who built it?"))'),
        Answer(text="Marchand.", tokens=(40, 3)),
        Answer({"answer": "Marchand"}, tokens=(300, 8)),
    )
    make_rlm(1)(base="The bridge")


def errored(server: ScriptedServer) -> None:
    server.script(Answer(text="Fine.", tokens=(500, 5)), Answer(text="Refused.", status=400))
    try:
        TwoCalls()()
    except Exception:
        return
    raise AssertionError("the second call should have failed")


class TwoCalls(dspy.Module):
    def forward(self) -> None:
        dspy.settings.lm("One")
        dspy.settings.lm("Two")


def main() -> None:
    server = ScriptedServer()
    endpoint = {"api_base": server.url, "api_key": "dummy", "model_type": "chat"}
    lm = dspy.LM("openai/gpt-4o-mini", cache=False, num_retries=0, **endpoint)
    for program, store_content in [(react, True), (rlm, True), (errored, False)]:
        folder = Path(program.__name__)
        dspy.configure(lm=lm, callbacks=[CtxRotCallback(folder, store_content)])
        with mock.patch.object(Path, "cwd", return_value=PROJECT):
            program(server)
        [log] = folder.iterdir()
        log.rename(f"recorded-{program.__name__}.jsonl")


if __name__ == "__main__":
    main()
