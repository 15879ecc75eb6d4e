"""The dashboard in real tmux, on a small and a large terminal."""

import json
import re
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

TESTDATA = Path(__file__).parent.parent / "testdata"
NOW = "2026-03-20T12:00:00Z"
PROJECTS = [
    "/home/ada/work/payments/cli",
    "/home/ada/work/platform/cli",
    "/home/ada/billing-service-of-the-east",
    "/home/ada/billing-service-of-the-west",
]


class Dashboard:
    def __init__(self, tmux, size):
        self.tmux, self.size, self.expect = tmux, size, tmux.expect
        self.is_large = size[0] > 80

    def start(self, arguments="", now=NOW):
        self.tmux.start(f"ctxrot dashboard --now {now} {arguments}", self.size)

    def press(self, keys):
        """Sends the keys in one burst."""
        self.tmux("send-keys", *keys.split())

    def expect_shown(self, printed):
        """The pane starts with what `show` printed, line for line, as far as there is room."""
        lines = printed.decode().splitlines()[: self.size[1] - 5]
        before = r".{77} │ ?" if self.is_large else ""
        return self.expect("(?m)" + "".join(f"^{before}{re.escape(line)}\n" for line in lines))


@pytest.fixture(params=[(80, 24), (160, 50)], ids=["80x24", "160x50"])
def dashboard(request, tmux):
    return Dashboard(tmux, request.param)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / ".claude/projects/shop"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def sample(folder):
    shutil.copytree(TESTDATA / "checkout", folder / "checkout")
    return Path(shutil.copy(TESTDATA / "checkout.jsonl", folder))


def write_session(folder, name, project, day, turns, growth):
    """A session whose every turn reads a file of `growth` tokens."""
    start = datetime.fromisoformat(day).replace(tzinfo=UTC)
    messages = [{"role": "user", "content": f"Task {name}"}]
    for turn in range(turns):
        call = f"{name}-{turn}"
        usage = {
            "input_tokens": 2,
            "output_tokens": 50,
            "cache_creation_input_tokens": growth,
            "cache_read_input_tokens": turn * growth,
        }
        read = {"type": "tool_use", "id": call, "name": "Read", "input": {"file_path": call}}
        reply = {"id": call, "model": "claude-opus-4-8", "stop_reason": "tool_use", "usage": usage}
        result = {"type": "tool_result", "tool_use_id": call, "content": f"{call} text\n" * 200}
        messages += [
            reply | {"role": "assistant", "content": [read]},
            {"role": "user", "content": [result]},
        ]
    with (folder / f"{name}.jsonl").open("w") as file:
        for index, message in enumerate(messages):
            record = {
                "type": message["role"],
                "uuid": f"{name}-record-{index}",
                "parentUuid": f"{name}-record-{index - 1}" if index else None,
                "sessionId": name,
                "cwd": project,
                "timestamp": (start + timedelta(seconds=10 * index)).isoformat(),
                "message": message,
            }
            print(json.dumps(record), file=file)


@pytest.fixture
def history(folder):
    """`old` is before the last 30 days, `long` costs most, and `steep` could have saved most."""
    write_session(folder, "old", PROJECTS[0], "2026-01-05T09:00", 60, 4000)
    write_session(folder, "steep", PROJECTS[1], "2026-03-02T09:00", 90, 5000)
    write_session(folder, "long", PROJECTS[2], "2026-03-10T09:00", 500, 250)
    write_session(folder, "short", PROJECTS[3], "2026-03-19T09:00", 5, 2000)


def expect_figures(dashboard, ctxrot, since, by, now=NOW):
    period = ["--since", since, "--now", now]
    usage = ctxrot("usage", "--by", by, *period).decode()
    turns, cost = re.search(r"total +(\d+) .* (\$\S+)", usage).groups()
    most = re.search(r"(\$\S+) +█{10}", usage)[1]
    audit = ctxrot("audit", *period).decode()
    findings = re.findall(r"(?m)^(\d\. .*?) +saves (~\S+ \(\d+%\))", audit)
    assert findings

    screen = dashboard.expect("would have saved")
    assert f"{cost} at list prices, {turns} turns" in screen
    assert re.search(f"Cost by {by}, .* most {re.escape(most)}", screen)
    for title, saving in findings[:3]:
        assert re.search(f"{re.escape(title)} +{re.escape(saving)}", screen)
    assert screen.index("█") < screen.index("Task short")


def test_it_opens_on_the_figures_of_usage_and_audit(dashboard, history, ctxrot):
    dashboard.start()
    dashboard.expect("Last 30 days, since 18 Feb 12:00")
    expect_figures(dashboard, ctxrot, "30d", "day")
    dashboard.press("p")
    dashboard.expect("All history, since 5 Jan 2026")
    expect_figures(dashboard, ctxrot, "2026-01-05", "week")


def test_with_nothing_recent_it_opens_on_all_history(dashboard, history, ctxrot):
    dashboard.start(now="2026-09-01")
    dashboard.expect("All history, since 5 Jan 2026")
    expect_figures(dashboard, ctxrot, "2026-01-05", "week", now="2026-09-01")


def test_the_totals_follow_the_logs(dashboard, folder):
    write_session(folder, "first", PROJECTS[0], "2026-03-19T09:00", 3, 2000)
    dashboard.start()
    dashboard.expect("list prices, 3 turns")
    write_session(folder, "second", PROJECTS[0], "2026-03-19T10:00", 4, 2000)
    dashboard.expect("list prices, 7 turns")


def test_a_finding_of_audit_leads_to_its_evidence(dashboard, history, ctxrot):
    finding = json.loads(ctxrot("audit", "--json", "--now", NOW))["findings"][0]
    place = finding["evidence"][0]
    dashboard.start()
    dashboard.expect("Task")
    dashboard.press("f Enter Enter")
    dashboard.expect_shown(ctxrot("show", place["path"], str(place["line"])))
    dashboard.expect(f"Evidence for: {finding['title']}")
    dashboard.press("Escape")
    screen = dashboard.expect(rf"{place['session_id']} .* {place['line']} +~\$")
    assert finding["title"] in screen and finding["fix"]["text"] in screen


def test_sessions_sort_by_avoidable_cost(dashboard, history):
    dashboard.start()
    dashboard.expect("would have saved")
    dashboard.press("s")
    dashboard.expect(r"by cost\n.*\n.*Task long")
    dashboard.press("s")
    dashboard.expect(r"by avoidable cost\n.*avoid\n.*Task steep.* \$\S+ +\$\S+\n")


def test_projects_are_told_apart(dashboard, history, ctxrot):
    dashboard.start()
    screen = dashboard.expect("would have saved")
    for listing in (screen, ctxrot("sessions").decode()):
        assert len(set(re.findall(r"claude +(\S+) +Task", listing))) == len(PROJECTS), listing
    usage = ctxrot("usage", "--by", "project").decode()
    assert max(map(len, usage.splitlines())) <= 80
    for listing in (screen, usage):
        for name in ("payments/cli", "platform/cli", "east", "west"):
            assert name in listing


def test_enter_shows_an_item_or_a_turn_as_show_does(dashboard, sample, ctxrot):
    explained = json.loads(ctxrot("explain", sample, "--json"))
    line = str(explained["items"][1]["line"])
    dashboard.start(sample)
    dashboard.expect("152k")
    dashboard.press("3 j Enter")
    dashboard.expect_shown(ctxrot("show", sample, line))
    dashboard.press("a")
    dashboard.expect_shown(ctxrot("show", sample, line, "--full"))
    dashboard.press("2 g Enter")
    dashboard.expect_shown(ctxrot("show", sample, "2"))
    dashboard.press("Enter")
    dashboard.expect("Call 1 of 62(?s:.*)The checkout total is a cent off")
    dashboard.press("5 j Enter Enter")
    dashboard.expect_shown(ctxrot("show", sample, "2", "--subagent", "a41d7e2"))


def test_keys_go_from_finding_to_finding(dashboard, sample, ctxrot):
    stats = json.loads(ctxrot("stats", sample, "--json"))
    dashboard.start(sample)
    count = int(re.search(r"finding 1 of (\d+)", dashboard.expect("finding 1 of"))[1])
    lines = []
    for number in range(1, count + 1):
        rows = re.findall(r"(?m)\d+ +(\d+)  [a-z].*$", dashboard.expect(f"finding {number} of"))
        lines = list(dict.fromkeys(lines + rows))
        dashboard.press("j")
    for found in (stats["cache"]["misses"][0], stats["loops"][0], stats["compactions"][0]):
        assert str(found["line"]) in lines
    dashboard.press("g Enter")
    for line in lines:
        dashboard.expect_shown(ctxrot("show", sample, line))
        dashboard.press("f")
    dashboard.expect_shown(ctxrot("show", sample, lines[0]))
    dashboard.press("F")
    dashboard.expect_shown(ctxrot("show", sample, lines[-1]))


def test_a_search_goes_from_match_to_match(dashboard, folder):
    write_session(folder, "quiz", PROJECTS[0], "2026-03-19T09:00", 30, 2000)
    log = folder / "quiz.jsonl"
    text = log.read_text()
    for call in ("quiz-7", "quiz-21"):
        text = text.replace(f"{call} text\\n" * 150, f"{call} text\\n" * 150 + f"Quokka {call}\\n")
    log.write_text(text)
    dashboard.start(log)
    dashboard.expect("30 turns")
    dashboard.press("/ q u o k k a Enter")
    dashboard.expect("Call 8 of 30(?s:.*)Quokka quiz-7(?s:.*)match 1 of 2")
    dashboard.press("n")
    dashboard.expect("Call 22 of 30(?s:.*)Quokka quiz-21(?s:.*)match 2 of 2")
    dashboard.press("BSpace n")
    dashboard.expect("Call 23 of 30")
    dashboard.press("/ w o m b a t Enter")
    dashboard.expect('"wombat": no match')


def test_findings_stand_beside_the_chart_on_a_large_terminal(dashboard, sample):
    dashboard.start(sample)
    rows = dashboard.expect("C compaction(?s:.*)q quit").splitlines()
    chart = [
        number for number, row in enumerate(rows) if re.search("[░▚▓▒█]{4}", row[:22] + row[74:80])
    ]
    heading = next(number for number, row in enumerate(rows) if "finding 1 of" in row)
    axis = next(number for number, row in enumerate(rows) if "─!─" in row)
    assert axis - chart[0] <= 16
    assert (heading < axis) == dashboard.is_large


def test_no_key_is_lost_while_a_tab_loads(dashboard, folder):
    write_session(folder, "long", PROJECTS[0], "2026-03-19T09:00", 500, 250)
    dashboard.start()
    dashboard.expect("Task long")
    dashboard.press("Enter 2 j j j j j k 4 n n")
    dashboard.expect("Call 7 of 500")
    dashboard.press("BSpace Enter 2 G k k 4")
    dashboard.expect("Call 498 of 500")


def test_the_tree_lists_a_subagent_whose_log_is_missing(dashboard, sample):
    shutil.rmtree(sample.with_suffix(""))
    dashboard.start(sample)
    dashboard.expect("152k")
    dashboard.press("5")
    dashboard.expect(r"└─ Find callers of round_total +not logged +\?")


def test_through_a_resize_and_a_deletion(dashboard, sample):
    dashboard.start()
    dashboard.expect("Fix the one")
    dashboard.press("Enter")
    dashboard.expect("C compaction")
    dashboard.tmux("resize-window", "-x", "120", "-y", "40")
    dashboard.expect(r"(?m)^ {6}[─C!]{114}$")
    dashboard.press("4")
    dashboard.expect("The checkout total is a cent off")
    sample.unlink()
    dashboard.expect("Check the path")
    dashboard.press("Escape")
    dashboard.expect("No sessions found in")
