"""What metasync is given to reach the stores, and nothing beyond them."""

import os
from collections.abc import Mapping
from pathlib import Path

from support.program import clean_environment
from support.stack.install import fingerprint, installed, run

CLOUD_PREFIXES = ("AWS_", "AZURE_", "GOOGLE_", "HADOOP_", "STORAGE_EMULATOR", "CLASSPATH")


def confined(folder: Path) -> dict[str, str]:
    """Variables that hide the machine's credentials and keep a process on loopback.

    Its Hadoop and AWS files are those in `folder`.
    """
    source = Path(__file__).with_name("offline.cc")

    def install(prefix: Path) -> None:
        prefix.mkdir()
        options = ["-std=c++20", "-shared", "-fPIC", "-Wl,--as-needed"]
        run("c++", *options, "-o", prefix / "offline.so", source, "-ldl")

    library = installed(f"offline-{fingerprint(source.read_text())}", install) / "offline.so"
    hidden = {name: "" for name in os.environ if name.startswith(CLOUD_PREFIXES)}
    return hidden | {
        "LD_PRELOAD": str(library),
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(folder / "config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(folder / "credentials"),
        "HADOOP_CONF_DIR": str(folder),
        "no_proxy": "*",
    }


def whole_environment(variables: Mapping[str, str]) -> dict[str, str]:
    return clean_environment() | dict(variables)
