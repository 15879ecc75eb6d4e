"""Headless Chromium and Firefox behind one interface, for the checks of the HTML pages."""

import base64
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.common.actions import interaction
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement

DRIVERS = {"chromium": "chromedriver", "firefox": "geckodriver"}
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
FIREFOX_DARK = 0
FIREFOX_LIGHT = 1
RUN_AXE = """
const done = arguments[0];
axe.run().then((result) => done(result.violations));
"""


def start_chromium(prefers_dark: bool) -> WebDriver:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    options.enable_bidi = True
    for argument in ["--headless", "--disable-gpu", *OFFLINE]:
        options.add_argument(argument)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
    scheme = {"name": "prefers-color-scheme", "value": "dark" if prefers_dark else "light"}
    driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
    return driver


def start_firefox(prefers_dark: bool) -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr") or shutil.which("firefox") or ""
    options.enable_bidi = True
    options.add_argument("--headless")
    scheme = FIREFOX_DARK if prefers_dark else FIREFOX_LIGHT
    options.set_preference("layout.css.prefers-color-scheme.content-override", scheme)
    options.set_preference("dom.w3c_touch_events.enabled", 1)
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


class Browser:
    def __init__(self, name: str, prefers_dark: bool = False) -> None:
        self.driver = (start_chromium if name == "chromium" else start_firefox)(prefers_dark)
        # Errors of scripts, and what they write to the console.
        self.faults: list[Any] = []
        self.driver.script.add_javascript_error_handler(self.faults.append)
        self.driver.script.add_console_message_handler(self.faults.append)

    def open(self, page: Path, width: int = 1200) -> None:
        context = self.driver.current_window_handle
        viewport = {"width": width, "height": 900}
        self.driver.browsing_context.set_viewport(context=context, viewport=viewport)
        self.driver.get(page.as_uri())

    def run(self, script: str, *arguments: Any) -> Any:
        return self.driver.execute_script(script, *arguments)

    def one(self, selector: str) -> WebElement:
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector: str) -> list[WebElement]:
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def count_shown(self, selector: str) -> int:
        script = "return [...document.querySelectorAll(arguments[0])].filter((e) => e.offsetParent)"
        return int(self.run(script + ".length", selector))

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def hover(self, element: WebElement) -> None:
        self.bring_into_view(element)
        webdriver.ActionChains(self.driver, duration=0).move_to_element(element).perform()

    def tap(self, element: WebElement, right_of_centre: int = 0) -> None:
        self.bring_into_view(element)
        finger = PointerInput(interaction.POINTER_TOUCH, "finger")
        actions = ActionBuilder(self.driver, mouse=finger, duration=0)
        actions.pointer_action.move_to(element, right_of_centre).pointer_down().pointer_up()
        actions.perform()

    def bring_into_view(self, element: WebElement) -> None:
        """Also waits two frames, by which time the page has been told of the scrolling."""
        script = """
        arguments[0].scrollIntoView({block: "center"});
        requestAnimationFrame(() => requestAnimationFrame(arguments[1]));
        """
        self.driver.execute_async_script(script, element)

    def printed_text(self) -> str:
        """The text that lies on the paper."""
        pdf = base64.b64decode(self.driver.print_page())
        return subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=pdf).decode()

    def serious_axe_findings(self) -> list[str]:
        self.run(Path(os.environ["AXE_SCRIPT"]).read_text() + ";window.axe = axe")
        findings = []
        for violation in self.driver.execute_async_script(RUN_AXE):
            if violation["impact"] in ("serious", "critical"):
                findings.append(f"{violation['id']}: {violation['nodes'][0]['html']}")
        return findings
