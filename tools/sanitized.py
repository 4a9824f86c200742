"""Builds with sanitizers, for `./dev test --full` and `./dev fuzz`."""

import os
import shlex
import subprocess
from pathlib import Path

from support.stack.install import conda_package

ROOT = Path(__file__).resolve().parents[1]
PRESETS = ("asan", "tsan")
CLANG_VERSION = "22.1.0"


def build(preset: str, target: str = "all") -> Path:
    """Returns the build folder. Clang is installed on first use, as only it has libFuzzer."""
    clang = conda_package("clangxx", CLANG_VERSION, f"compiler-rt={CLANG_VERSION}", "gxx=15")
    environment = os.environ | {"METASYNC_CLANG": str(clang / "bin" / "clang++")}
    folder = ROOT / f"build-{preset}"
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
    for words in (
        ["--preset", preset, "--log-level=WARNING"],
        ["--build", str(folder), "--parallel", jobs, "--target", target],
    ):
        subprocess.run(["cmake", *words], cwd=ROOT, env=environment, check=True)
    return folder


def quiet_symbolizer(folder: Path) -> Path:
    """TSan symbolizes even the reports that it ignores, and the symbolizer's complaints about a
    library's debug data would reach the stderr that tests check."""
    program = conda_package("llvm-tools", CLANG_VERSION) / "bin" / "llvm-symbolizer"
    # The sanitizers accept a symbolizer by its name.
    wrapper = folder / program.name
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(str(program))} "$@" 2>/dev/null\n')
    wrapper.chmod(0o755)
    return wrapper


def variables(folder: Path) -> dict[str, str]:
    """The environment in which to test the build in `folder`."""
    # A finding must fail the run, even one that a test expects to exit with 1.
    options = f"exitcode=66:external_symbolizer_path={quiet_symbolizer(folder)}"
    return {
        "METASYNC_TEST_BIN": str(folder / "bin"),
        "ASAN_OPTIONS": options,
        "UBSAN_OPTIONS": options,
        "TSAN_OPTIONS": f"{options}:suppressions={ROOT / 'tools' / 'tsan-ignored.txt'}",
        # Its 2,000 histories would take most of an hour. Two other cases play 150 each.
        "GTEST_FILTER": "-Simulator.TheCatalogFollowsEveryHistory",
    }
