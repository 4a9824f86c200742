"""Uses the service's console in a browser, as a person does."""

from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By

from .service import eventually


class Console:
    def __init__(self, browser: webdriver.Firefox, screenshots: Path) -> None:
        self.browser = browser
        self._screenshots = screenshots

    def run(self, script: str, *arguments: object) -> Any:
        return self.browser.execute_script(script, *arguments)

    def text(self, selector: str) -> str:
        """Empty if it is absent or hidden."""
        script = """const element = document.querySelector(arguments[0]);
            return element?.checkVisibility() ? element.innerText : "";"""
        return str(self.run(script, selector))

    def expect(self, selector: str, *parts: str) -> str:
        """Waits until the element shows them all, and returns its text."""
        try:
            return eventually(lambda: self._having(selector, parts))
        except AssertionError as error:
            raise AssertionError(f"{selector} lacks {parts}:\n{self.text(selector)}") from error

    def _having(self, selector: str, parts: tuple[str, ...]) -> str:
        text = self.text(selector)
        return text if all(part in text for part in parts) else ""

    def click(self, label: str, within: str = "main") -> None:
        """On the link or button with this in its text."""
        path = f"//*[@id='{within}']//*[self::a or self::button][contains(., '{label}')]"

        def clicked() -> bool:
            try:
                self.browser.find_element(By.XPATH, path).click()
            except (NoSuchElementException, StaleElementReferenceException):
                return False
            return True

        eventually(clicked)

    def press(self, *keys: str) -> None:
        ActionChains(self.browser).send_keys(*keys).perform()

    def is_in_view(self, selector: str) -> bool:
        script = """const box = document.querySelector(arguments[0]).getBoundingClientRect();
            return box.height > 0 && box.top >= -1 && box.bottom <= innerHeight + 1;"""
        return bool(self.run(script, selector))

    def resize(self, width: int, height: int) -> None:
        """The viewport, which may be narrower than a window can be."""
        context = self.browser.current_window_handle
        viewport = {"width": width, "height": height}
        self.browser.browsing_context.set_viewport(context=context, viewport=viewport)

    def screenshot(self, name: str) -> None:
        self.browser.save_screenshot(self._screenshots / f"{name}.png")
