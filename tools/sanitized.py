"""Builds with sanitizers, for `./dev test --full` and `./dev fuzz`."""

import os
import subprocess
from pathlib import Path

from support.stack.install import conda_package

ROOT = Path(__file__).resolve().parents[1]
PRESETS = ("asan", "tsan")
# A finding must fail the run, even one that a test expects to exit with 1.
OPTIONS = dict.fromkeys(("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"), "exitcode=66")
OPTIONS["TSAN_OPTIONS"] += f":suppressions={ROOT / 'tools' / 'tsan-ignored.txt'}"
# Its 2,000 histories would take most of an hour. Two other cases play 150 each.
OPTIONS["GTEST_FILTER"] = "-Simulator.TheCatalogFollowsEveryHistory"


def build(preset: str, target: str = "all") -> Path:
    """Returns the build folder. Clang is installed on first use, as only it has libFuzzer."""
    clang = conda_package("clangxx", "22.1.0", "compiler-rt=22.1.0", "gxx=15")
    environment = os.environ | {"METASYNC_CLANG": str(clang / "bin" / "clang++")}
    folder = ROOT / f"build-{preset}"
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
    for words in (
        ["--preset", preset, "--log-level=WARNING"],
        ["--build", str(folder), "--parallel", jobs, "--target", target],
    ):
        subprocess.run(["cmake", *words], cwd=ROOT, env=environment, check=True)
    return folder
