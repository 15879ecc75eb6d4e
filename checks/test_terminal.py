"""The live screens and the status-line snippets, in real tmux, bash, zsh, fish and starship."""

import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

SAMPLE = (Path(__file__).parent.parent / "testdata/checkout.jsonl").read_text().splitlines(True)
SEGMENT = r"B 15% ~560 turns ≥\$5\.\d\d"


@pytest.fixture
def log(tmp_path):
    """The sample, as the session of the folder that the test runs in."""
    path = tmp_path / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(tmp_path)) / "s.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text("".join(SAMPLE))
    return path


@pytest.mark.parametrize(
    ("command", "key"), [("ctxrot watch", "q"), ("ctxrot watch", "C-c"), ("ctxrot", "q")]
)
def test_a_live_screen_follows_the_log_and_restores_the_terminal(tmux, log, command, key):
    log.write_text("".join(SAMPLE[:10]))
    tmux.start()
    tmux(
        "send-keys",
        f"a=$(stty -g); {command}; echo status $? $([ $a = $(stty -g) ] && echo same)",
        "Enter",
    )
    tmux.expect(r"\b4\b.* (turns|40k|\d+k)")
    with log.open("a") as file:
        file.write("".join(SAMPLE[10:]))
    tmux.expect("152k")
    tmux("send-keys", key)
    assert "stty" in tmux.expect("status 0 same")


@pytest.mark.parametrize("command", ["watch", "dashboard"])
@pytest.mark.parametrize("on_hangup", ["", "kill -HUP $child"])
def test_a_live_screen_ends_quietly_when_its_terminal_closes(
    tmux, log, tmp_path, command, on_hangup
):
    """The shell outlives the terminal, and may or may not pass its SIGHUP on."""
    (tmp_path / "run.sh").write_text(f"""
        trap '{on_hangup}' HUP
        ctxrot {command} </dev/tty & child=$!
        echo $child > pid
        while kill -0 $child; do sleep 0.1; done
        wait $child
        echo $? > ended && mv ended status
    """)
    tmux.start("exec bash run.sh")
    tmux.expect("152k")
    tmux("kill-server")
    for _ in range(300):
        if (tmp_path / "status").exists():
            break
        time.sleep(0.1)
    else:
        subprocess.run(["kill", "-KILL", (tmp_path / "pid").read_text().strip()])
        pytest.fail("it is still running")
    assert (tmp_path / "status").read_text() == "0\n"


@pytest.mark.parametrize(
    ("shell", "settings"),
    [("bash", ".bashrc"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")],
)
def test_a_shells_snippet(tmux, log, ctxrot, tmp_path, shell, settings):
    (tmp_path / settings).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / settings).write_bytes(ctxrot("statusline", "--init", shell))
    tmux("new-session", "-d", "-x", "160", "-y", "24", shell)
    tmux.expect(SEGMENT)


def test_the_tmux_snippet(tmux, log, ctxrot, tmp_path):
    (tmp_path / "inner.conf").write_bytes(ctxrot("statusline", "--init", "tmux"))
    tmux.start(f"env -u TMUX tmux -u -S {tmp_path}/inner -f inner.conf new-session sh")
    tmux.expect(SEGMENT)


@pytest.mark.skipif(not shutil.which("starship"), reason="needs starship")
def test_the_starship_snippet(log, ctxrot, tmp_path, env):
    (tmp_path / "starship.toml").write_bytes(ctxrot("statusline", "--init", "starship"))
    env |= {"STARSHIP_CONFIG": str(tmp_path / "starship.toml")}
    assert re.search(
        SEGMENT, subprocess.check_output(["starship", "prompt"], env=env, cwd=tmp_path, text=True)
    )
