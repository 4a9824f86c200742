"""A headless Firefox from conda-forge, which is installed on first use."""

import os
from pathlib import Path

from selenium import webdriver

from support.stack.install import conda_create, fingerprint, installed

PACKAGES = ("firefox=157", "geckodriver=0.37", "gtk3=3", "alsa-lib=1", "dbus=1", "xorg-libxtst=1")


def start_browser(log: Path, *, dark: bool = False) -> webdriver.Firefox:
    """It looks up no host name. Pages' errors go to `log`."""
    prefix = installed(f"firefox-{fingerprint(*PACKAGES)}", lambda to: conda_create(to, *PACKAGES))
    options = webdriver.FirefoxOptions()
    options.binary_location = str(prefix / "bin" / "FirefoxApp" / "firefox")
    for flag in ("-headless", "-width=1280", "-height=1010"):
        options.add_argument(flag)
    options.enable_bidi = True  # For the size of the viewport.
    options.unhandled_prompt_behavior = "ignore"
    options.set_preference("layout.css.prefers-color-scheme.content-override", 0 if dark else 1)
    options.set_preference("network.dns.disabled", True)
    options.set_preference("devtools.console.stdout.content", True)
    variables = os.environ | {"LD_LIBRARY_PATH": str(prefix / "lib"), "HOME": str(log.parent)}
    driver = str(prefix / "bin" / "geckodriver")
    return webdriver.Firefox(
        options, webdriver.FirefoxService(driver, log_output=str(log), env=variables)
    )
