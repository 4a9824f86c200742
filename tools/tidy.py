"""Runs clang-tidy, except on files that passed before with the same content, headers and flags."""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from support.stack.install import cache_folder

# Parsing these is most of clang-tidy's time, so a long run does it once.
LIBRARY_HEADERS = ("algorithm", "chrono", "filesystem", "format", "functional", "map", "ranges")
TEST_HEADERS = (*LIBRARY_HEADERS, "gmock/gmock.h", "gtest/gtest.h")
FILES_THAT_REPAY_PRECOMPILING = 4
STANDARD = "-std=c++23"


@dataclass
class Unit:
    """A file that clang-tidy is run on."""

    file: Path
    flags: list[str]
    inputs: set[Path] = field(default_factory=set)  # Empty if it does not preprocess.

    @property
    def common_headers(self) -> tuple[str, ...]:
        is_test = any(file.name == "gtest.h" for file in self.inputs)
        return TEST_HEADERS if is_test else LIBRARY_HEADERS


def passes(files: list[Path], build: Path) -> bool:
    """Checks `files` and prints the findings. `build` is a configured folder in the checkout."""
    generate_sources(build)
    units = [
        unit
        for unit in units_for(files, build)
        if not (unit.inputs and pass_record(unit, build.parent).exists())
    ]
    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", len(os.sched_getaffinity(0))))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(jobs) as pool:
        uses = Counter(unit.common_headers for unit in units)
        shared = [key for key, count in uses.items() if count >= FILES_THAT_REPAY_PRECOMPILING]
        flags = dict(pool.map(lambda key: (key, precompile(key, Path(folder))), shared))
        results = pool.map(lambda u: check(u, flags.get(u.common_headers, []), build), units)
        return all(list(results))


def units_for(files: list[Path], build: Path) -> list[Unit]:
    """A header is checked through a source file that includes it, or else on its own."""
    compiled = compile_flags(build)
    # A file outside the build may use any of our public headers.
    default = [STANDARD, *(f"-I{path}" for path in sorted(build.parent.glob("*/include")))]
    units = [Unit(file, compiled.get(file, default)) for file in files if file.suffix == ".cc"]
    find_inputs(units)

    unseen = set(files).difference(*(unit.inputs for unit in units), (unit.file for unit in units))
    includers = [Unit(file, flags) for file, flags in compiled.items() if unseen]
    find_inputs(includers)
    for unit in includers:
        if unit.inputs & unseen:
            units.append(unit)
            unseen -= unit.inputs
    header_flags = ["-xc++", "-Wno-pragma-once-outside-header", "-Wno-unused-const-variable"]
    alone = [Unit(header, default + header_flags) for header in sorted(unseen)]
    find_inputs(alone)
    return units + alone


def generate_sources(build: Path) -> None:
    """Makes the headers that the build generates, such as Thrift's, and compiles nothing."""
    ninja = ["ninja", "-C", str(build), "--quiet"]
    subprocess.run([*ninja, "build.ninja"], check=True)
    outputs = subprocess.check_output([*ninja, "-t", "targets", "rule", "CUSTOM_COMMAND"])
    if headers := [name for name in outputs.decode().splitlines() if name.endswith((".h", ".inc"))]:
        subprocess.run([*ninja, *headers], check=True)


def compile_flags(build: Path) -> dict[Path, list[str]]:
    """The flags of each source file of ours that the build compiles."""
    entries = json.loads((build / "compile_commands.json").read_text())
    return {
        Path(entry["file"]): clang_flags(shlex.split(entry["command"]))
        for entry in entries
        if not Path(entry["file"]).is_relative_to(build)
    }


def clang_flags(gcc_command: list[str]) -> list[str]:
    """Keeps only macros and include paths, so that one precompiled header suits every file."""
    flags = [STANDARD]
    words = iter(gcc_command[1:])
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith(("-D", "-I")):
            flags.append(word)
    return flags


def clang() -> list[str]:
    return [f"{os.environ['CONDA_PREFIX']}/bin/clang-22", "--driver-mode=g++"]


def environment_flags() -> list[str]:
    # conda-forge's GCC has this folder built in, so CMake leaves it out of the flags.
    return ["-isystem", f"{os.environ['CONDA_PREFIX']}/include"]


def precompile(headers: tuple[str, ...], folder: Path) -> list[str]:
    """Returns the flags that use the result."""
    source = Path(tempfile.mkdtemp(dir=folder), "common.h")
    source.write_text("".join(f"#include <{name}>\n" for name in headers))
    options = [STANDARD, *environment_flags(), "-xc++-header", "-fpch-instantiate-templates"]
    subprocess.run([*clang(), *options, source, "-o", f"{source}.pch"], check=True)
    return ["-include-pch", f"{source}.pch"]


def find_inputs(units: list[Unit]) -> None:
    """Fills in the files that each unit reads."""
    if not units:
        return
    entries = [
        {
            "directory": "/",
            "file": str(unit.file),
            "arguments": [*clang(), *unit.flags, *environment_flags(), str(unit.file)],
        }
        for unit in units
    ]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
        json.dump(entries, database)
        database.flush()
        # A unit that fails here is left out of the answer, and clang-tidy will say why.
        scan = subprocess.run(
            [
                "clang-scan-deps",
                "-format=experimental-full",
                "-compilation-database",
                database.name,
            ],
            capture_output=True,
            check=False,
        )
    by_file = {unit.file: unit for unit in units}
    for scanned in json.loads(scan.stdout)["translation-units"]:
        for command in scanned["commands"]:
            by_file[Path(command["input-file"])].inputs = set(map(resolve, command["file-deps"]))


@functools.cache
def resolve(name: str) -> Path:
    return Path(name).resolve()


@functools.cache
def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@functools.cache
def tidy_version() -> str:
    return subprocess.check_output(["clang-tidy", "--version"], text=True)


def pass_record(unit: Unit, checkout: Path) -> Path:
    """Exists if the unit passed. Named by all that decides the result, alike in every checkout."""
    settings = filter(Path.exists, (folder / ".clang-tidy" for folder in unit.file.parents))
    contents = [f"{file} {digest(file)}" for file in (*unit.inputs, *settings)]
    command, files = (
        [line.replace(str(checkout), "") for line in lines]
        for lines in ([str(unit.file), *unit.flags], contents)
    )
    key = "\n".join([tidy_version(), *command, *sorted(files)])
    return cache_folder() / "tidy" / hashlib.sha256(key.encode()).hexdigest()


def check(unit: Unit, precompiled: list[str], build: Path) -> bool:
    generated = f"--exclude-header-filter=^{re.escape(str(build))}/"
    flags = [*unit.flags, *environment_flags(), *precompiled]
    result = subprocess.run(
        ["clang-tidy", "--quiet", generated, unit.file, "--", *flags],
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    record = pass_record(unit, build.parent)
    record.parent.mkdir(exist_ok=True)
    record.touch()
    return True
