"""The HTML report, in headless Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

TESTDATA = Path(__file__).parent.parent / "testdata"
MARKUP = "<img src=x onerror=alert(1)></script>"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def load(browser, ctxrot, tmp_path):
    page, faults = browser.new_page(), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda sent: sent.url.endswith("/report.html") or faults.append(sent.url))

    def load(log):
        ctxrot("report", log, "-o", "report.html", "--force")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield load
    assert faults == []


def test_the_charts_are_drawn_and_answer_the_pointer(load):
    page = load(TESTDATA / "checkout.jsonl")
    assert page.locator("#growth path[fill]").count() == 6
    assert page.locator("#growth .mark, #growth .miss").count() == 2
    assert page.locator("polyline.curve").count() == 3
    assert page.locator("#policies tr").count() == 14
    page.hover("#growth")
    assert "tool results" in page.inner_text("#tip")
    page.locator(".flame > span").first.click()
    assert page.locator("#flame > .flames > .flame").count() == 1


def test_both_themes(load):
    page = load(TESTDATA / "rlm.jsonl")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_markup_in_a_tool_name_or_path_is_text(load, tmp_path):
    story = (TESTDATA / "formats/pi.jsonl").read_text()
    log = tmp_path / "log.jsonl"
    log.write_text(story.replace('"bash"', f'"tool{MARKUP}"').replace("a.py", f"path{MARKUP}"))
    page = load(log)
    assert f"tool{MARKUP}" in page.inner_text("body") and f"path{MARKUP}" in page.inner_text("body")
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("lines", [2, 3])
def test_a_session_with_no_turn_or_one_still_draws(load, tmp_path, lines):
    log = tmp_path / "log.jsonl"
    log.write_text("".join((TESTDATA / "formats/pi.jsonl").read_text().splitlines(True)[:lines]))
    assert "NaN" not in load(log).inner_html("#growth")
