"""The HTML pages, in headless Chromium and Firefox. AXE_SCRIPT names axe-core's script."""

import json
import re
import shutil
from pathlib import Path

import pytest
from browsers import DRIVERS, Browser
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

TESTDATA = Path(__file__).parent.parent / "testdata"
CHECKOUT = TESTDATA / "checkout.jsonl"
MARKUP = "<img src=x onerror=alert(1)></script>"
PHONE = 390
# The words, outside paths, that a table has broken over two lines.
BROKEN_WORDS = """
const broken = [];
for (const cell of document.querySelectorAll("td, th")) {
  for (const node of [...cell.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE)) {
    for (const word of node.data.matchAll(/[A-Za-z0-9]+/g)) {
      const range = new Range();
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
}
return broken;
"""


@pytest.fixture(scope="module", params=DRIVERS)
def name(request):
    if not shutil.which(DRIVERS[request.param]):
        pytest.skip(f"{DRIVERS[request.param]} is not installed")
    return request.param


@pytest.fixture(scope="module")
def running(name):
    browser = Browser(name)
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(running):
    running.faults.clear()
    yield running
    assert running.faults == []


@pytest.fixture
def report(ctxrot, tmp_path):
    def report(log):
        ctxrot("report", log, "-o", "report.html", "--force")
        return tmp_path / "report.html"

    return report


def write_long_log(path):
    """Reads one of 40 files in each turn, misses the cache in every third, and ends compacted."""
    records = []
    for turn in range(120):
        context = 20_000 + turn * 4000
        read = 0 if turn % 3 == 0 else context - 4000
        usage = {"input_tokens": 0, "output_tokens": 50, "cache_read_input_tokens": read}
        usage["cache_creation_input_tokens"] = context - read
        file = f"/srv/shop/src/orders/part_{turn % 40}.py"
        call = {"type": "tool_use", "id": f"t{turn}", "name": "Read", "input": {"file_path": file}}
        reply = {"id": f"m{turn}", "model": "claude-opus-4-8", "usage": usage, "content": [call]}
        result = {"type": "tool_result", "tool_use_id": f"t{turn}", "content": "x = 1\n" * 2000}
        time = f"2026-03-0{1 + turn // 50}T10:{turn % 50:02}:00Z"
        records.append({"type": "assistant", "message": reply, "timestamp": time})
        records.append({"type": "user", "message": {"content": [result]}, "timestamp": time})
    compaction = {"trigger": "manual", "preTokens": context}
    records.append({"type": "system", "subtype": "compact_boundary", "compactMetadata": compaction})
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as log:
        for number, record in enumerate(records):
            ids = {"sessionId": "long", "uuid": f"u{number}", "cwd": "/srv/shop"}
            print(json.dumps(ids | record), file=log)
    return path


@pytest.fixture
def long_log(tmp_path):
    return write_long_log(tmp_path / ".claude/projects/shop/long.jsonl")


@pytest.fixture
def audit_page(ctxrot, tmp_path, long_log):
    ctxrot("audit", "--since", "2026-01-01", "-o", "audit.html")
    return tmp_path / "audit.html"


@pytest.fixture(params=["session", "history"])
def page(request, report):
    if request.param == "session":
        return report(CHECKOUT)
    return request.getfixturevalue("audit_page")


def tab_to(browser, selector):
    for _ in range(120):
        browser.press(Keys.TAB)
        if browser.run("return document.activeElement.matches(arguments[0])", selector):
            return
    pytest.fail(f"Tab does not reach {selector}")


def wait_for_text(browser, selector, wanted):
    """A browser turns a tap into a click a little later."""
    WebDriverWait(browser.driver, 10).until(lambda _: wanted in browser.one(selector).text)


def test_the_chart_marks_the_jumps_of_explain_and_opens_on_the_biggest(browser, report, ctxrot):
    jumps = json.loads(ctxrot("explain", CHECKOUT, "--json"))["jumps"]
    browser.open(report(CHECKOUT))
    assert len(browser.all("#growth .jump")) == len(jumps)
    assert len(browser.all("#growth .mark, #growth .miss, #growth .loop")) == 3
    assert browser.one("#turn-name").text.startswith(f"Turn {jumps[0]['turn']},")
    assert jumps[0]["cause"]["file"] in browser.one("#turn-detail").text


def test_a_table_leads_to_its_turn_with_the_cause_and_the_price(browser, report, ctxrot):
    [miss] = json.loads(ctxrot("stats", CHECKOUT, "--json"))["cache"]["misses"]
    browser.open(report(CHECKOUT))
    browser.one("#misses a").click()
    shown = browser.one("#turn").text
    assert f"Turn {miss['turn']}," in shown and f"${miss['cost_usd']:.2f} extra" in shown
    assert "the user was away" in shown
    assert browser.run("return document.activeElement.id") == "growth"


def test_everything_works_by_keyboard(browser, report):
    browser.open(report(CHECKOUT))
    tab_to(browser, "#growth")
    browser.press(Keys.HOME, Keys.RIGHT, Keys.RIGHT)
    assert browser.one("#turn-name").text.startswith("Turn 3,")
    tab_to(browser, "#next-finding")
    browser.press(Keys.ENTER)
    assert "Compacted before this turn" in browser.one("#turn").text
    tab_to(browser, "#by-file")
    browser.press(Keys.ENTER)
    tab_to(browser, "#flame button")
    browser.press(Keys.ENTER)
    assert re.match(r"All files\W*\w+/\w+\.py", browser.one("#breadcrumb").text)
    tab_to(browser, "#cost")
    browser.press(Keys.HOME)
    assert browser.one("#cost-readout").text.startswith("At turn 1: $")


def test_everything_works_by_touch(browser, report):
    browser.open(report(CHECKOUT), PHONE)
    chart = browser.one("#growth")
    browser.tap(chart, right_of_centre=chart.size["width"] // 2 - 4)
    wait_for_text(browser, "#turn-name", "Turn 58,")
    browser.tap(browser.one("#previous-turn"))
    wait_for_text(browser, "#turn-name", "Turn 57,")
    browser.tap(browser.one("#flame button"))
    wait_for_text(browser, "#breadcrumb", "tool results")
    assert not browser.one("#tip").is_displayed()


def test_the_page_of_a_history_works_by_keyboard_and_touch(browser, audit_page):
    browser.open(audit_page, PHONE)
    tab_to(browser, "#days")
    browser.press(Keys.HOME, Keys.RIGHT)
    assert "2 Mar 2026" in browser.one("#days-readout").text
    recommended = re.search(r"about (\w+)", browser.one("#changes h3").text)[1]
    assert f"at {recommended} saves" in browser.one("#curve-readout").text
    browser.tap(browser.one("#days"), right_of_centre=120)
    wait_for_text(browser, "#days-readout", "3 Mar 2026")


def test_a_bar_of_more_opens_and_the_tooltip_goes(browser, report, long_log):
    browser.open(report(long_log))
    browser.one("#by-file").click()
    first, *_, rest = browser.all("#flame > .flames > .flame > button")
    assert first.text.startswith("part_0.py") and "more" in rest.text
    browser.hover(rest)
    assert browser.one("#tip").is_displayed()
    rest.click()
    assert "part_4.py" in browser.one("#flame-list").text
    assert "part_0.py" not in browser.one("#flame-list").text
    assert "36 more" not in browser.one("#tip").text
    browser.one("#breadcrumb button").click()
    assert "part_0.py" in browser.one("#flame").text


def test_every_row_can_be_seen_and_a_last_compaction_is_drawn(browser, report, long_log):
    browser.open(report(long_log))
    assert browser.count_shown("#misses tbody tr") == 10
    browser.one("#misses .fold").click()
    assert browser.count_shown("#misses tbody tr") == 39
    assert len(browser.all("#growth .mark")) == 1


def test_a_tiny_cost_has_an_axis_that_tells_its_steps_apart(browser, report, tmp_path):
    call = {"ctxrot": 1, "session": "s", "type": "model_call", "model": "gpt-4o-mini"}
    log = tmp_path / "log.jsonl"
    log.write_text(
        "".join(json.dumps(call | {"usage": {"input_tokens": n}}) + "\n" for n in (9, 20))
    )
    browser.open(report(log))
    labels = [label.text for label in browser.all("#cost text[text-anchor=end]")]
    assert len(labels) == len(set(labels)) > 2


def test_a_phone_gets_whole_words_and_no_sideways_page(browser, page):
    browser.open(page, PHONE)
    browser.run("for (const details of document.querySelectorAll('details')) details.open = true")
    assert browser.run("return document.documentElement.scrollWidth") <= PHONE
    assert browser.run(BROKEN_WORDS) == []
    assert browser.serious_axe_findings() == []


def test_paper_gets_the_end_of_the_chart_and_every_row(browser, report, long_log, audit_page):
    browser.open(report(long_log), 1600)
    printed = browser.printed_text()
    assert re.search(r"turn 1 +31 +61 +90 +120", printed)
    assert printed.count("cause unknown") + printed.count("expired") >= 39
    browser.open(audit_page, 1600)
    assert re.search(r"1 Mar +2 Mar +3 Mar", browser.printed_text())


def test_a_page_loads_nothing_and_passes_axe_in_both_themes(browser, page):
    browser.open(page)
    assert browser.all("[src], link:not([href^='data:']), a:not([href^='#'])") == []
    assert browser.run("return performance.getEntriesByType('resource')") == []
    assert browser.serious_axe_findings() == []
    light = browser.one("body").value_of_css_property("background-color")
    browser.one("#theme").click()
    assert browser.one("body").value_of_css_property("background-color") != light
    assert browser.serious_axe_findings() == []


def test_the_page_follows_a_dark_system(name, report):
    browser = Browser(name, prefers_dark=True)
    try:
        browser.open(report(CHECKOUT))
        assert "17, 20, 24" in browser.one("body").value_of_css_property("background-color")
    finally:
        browser.driver.quit()


def test_without_scripts_the_cost_and_the_tables_remain(browser, page):
    page.write_text(re.sub(r"<script.*</script>", "", page.read_text(), flags=re.DOTALL))
    browser.open(page)
    assert "$" in browser.one("#figures").text
    assert browser.count_shown("tbody tr") > 5 and browser.count_shown("button") == 0


def test_markup_in_a_tool_name_or_path_is_text(browser, report, tmp_path):
    story = (TESTDATA / "formats/pi.jsonl").read_text()
    log = tmp_path / "log.jsonl"
    log.write_text(story.replace('"bash"', f'"tool{MARKUP}"').replace("a.py", f"path{MARKUP}"))
    browser.open(report(log))
    browser.one("#by-file").click()
    text = browser.run("return document.querySelector('main').textContent")
    assert f"tool{MARKUP}" in text and f"path{MARKUP}" in text
    assert browser.all("img") == []


@pytest.mark.parametrize("lines", [2, 3])
def test_a_session_with_no_turn_or_one_still_draws(browser, report, tmp_path, lines):
    log = tmp_path / "log.jsonl"
    log.write_text("".join((TESTDATA / "formats/pi.jsonl").read_text().splitlines(True)[:lines]))
    browser.open(report(log))
    assert browser.all("#growth text")
    assert "NaN" not in browser.one("main").get_attribute("innerHTML")
