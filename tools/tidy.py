"""Runs clang-tidy, except on files that passed before with the same content, headers and flags."""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from support.stack.install import cache_folder


@dataclass
class Unit:
    """A file that clang-tidy is run on."""

    file: Path
    flags: list[str]
    inputs: set[Path] = field(default_factory=set)  # Empty if it does not preprocess.


def passes(files: list[Path], build: Path) -> bool:
    """Checks `files` and prints the findings. `build` is a configured folder in the checkout.

    A header is checked through a source file that includes it, or else on its own.
    """
    generate_sources(build)
    compiled = compile_flags(build)
    # A file outside the build may use any of our public headers.
    default = ["-std=c++23", *(f"-I{path}" for path in sorted(build.parent.glob("*/include")))]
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

    jobs = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", len(os.sched_getaffinity(0))))
    with ThreadPoolExecutor(jobs) as pool:
        return all(list(pool.map(lambda unit: check(unit, build), units + alone)))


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
    """Drops the file names, GCC's precompiled header, and the warnings, which GCC reports."""
    flags = []
    words = iter(gcc_command[1:])
    for word in words:
        if word in {"-o", "-c", "-include"}:
            next(words)
        elif not word.startswith("-W"):
            flags.append(word)
    return flags


def clang_arguments(unit: Unit) -> list[str]:
    # conda-forge's GCC has this folder built in, so CMake leaves it out of the flags.
    return [*unit.flags, "-isystem", f"{os.environ['CONDA_PREFIX']}/include"]


def find_inputs(units: list[Unit]) -> None:
    """Fills in the files that each unit reads."""
    if not units:
        return
    clang = f"{os.environ['CONDA_PREFIX']}/bin/clang-22"
    entries = [
        {
            "directory": "/",
            "file": str(unit.file),
            "arguments": [clang, "--driver-mode=g++", *clang_arguments(unit), str(unit.file)],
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


def cache_key(unit: Unit, checkout: Path) -> str:
    """A digest of all that decides the result. It is the same in every checkout."""
    settings = filter(Path.exists, (folder / ".clang-tidy" for folder in unit.file.parents))
    contents = [f"{file} {digest(file)}" for file in (*unit.inputs, *settings)]
    command, files = (
        [line.replace(str(checkout), "") for line in lines]
        for lines in ([str(unit.file), *unit.flags], contents)
    )
    return hashlib.sha256(
        "\n".join([tidy_version(), *command, *sorted(files)]).encode()
    ).hexdigest()


def check(unit: Unit, build: Path) -> bool:
    passed = cache_folder() / "tidy" / cache_key(unit, build.parent)
    if unit.inputs and passed.exists():
        return True
    generated = f"--exclude-header-filter=^{re.escape(str(build))}/"
    result = subprocess.run(
        ["clang-tidy", "--quiet", generated, unit.file, "--", *clang_arguments(unit)],
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr, end="", flush=True)
        return False
    passed.parent.mkdir(exist_ok=True)
    passed.touch()
    return True
