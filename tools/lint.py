"""./dev lint: the formatters' checks and the linters, over the checkout or some of its files."""

import argparse
import subprocess
import sys
from pathlib import Path

import tidy

ROOT = Path(__file__).resolve().parents[1]


def checkout_files() -> list[Path]:
    """Every file that Git tracks or would add."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted({ROOT / name for name in names if (ROOT / name).is_file()})


def is_shell(file: Path) -> bool:
    if file.suffix:
        return file.suffix == ".sh"
    with file.open("rb") as content:
        first_line = content.readline(100).strip()
    return first_line.startswith(b"#!") and first_line.endswith(b"sh")


def is_test(file: Path) -> bool:
    return file.name.startswith("test_") or file.name == "conftest.py"


def passes(command: str, files: list[Path]) -> bool:
    return not files or subprocess.call([*command.split(), *files], cwd=ROOT) == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders (default: all)")
    paths = [path.resolve() for path in parser.parse_args().paths] or [ROOT]
    known = checkout_files()
    for path in paths:
        if not any(file.is_relative_to(path) for file in known):
            parser.error(f"{path} is not a file or folder of this checkout")
    files = [file for file in known if any(file.is_relative_to(path) for path in paths)]

    cpp = [file for file in files if file.suffix in {".cc", ".h"}]
    python = [file for file in files if file.suffix == ".py"]
    results = {
        "clang-format": passes("clang-format --dry-run --Werror", cpp),
        "shellcheck": passes("shellcheck --external-sources", list(filter(is_shell, files))),
        "ruff check": passes("ruff check --quiet", python),
        "ruff format": passes("ruff format --quiet --diff", python),
        "mypy": passes("mypy --no-error-summary", [file for file in python if not is_test(file)]),
        "clang-tidy": not cpp or tidy.passes(cpp, ROOT / "build"),
    }
    failed = [name for name, passed in results.items() if not passed]
    print(f"Failed: {', '.join(failed)}" if failed else f"{len(files)} files are clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
