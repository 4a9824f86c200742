"""./dev fuzz: runs libFuzzer on our parsers, with ASan and UBSan."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sanitized


def is_clean(fuzzer: Path, target: str, seconds: int) -> bool:
    """The corpus, the log and any input that fails stay in the build folder."""
    folder = fuzzer.parents[1] / "fuzz" / target
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    names = {"METASYNC_FUZZ_TARGET": target, "METASYNC_FUZZ_CORPUS": str(corpus)}
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-malloc_limit_mb=512", "-max_len=16384"]
    log = folder / "log"
    with log.open("wb") as output:
        code = subprocess.call(
            [str(fuzzer), *limits, str(corpus)], cwd=folder, env=os.environ | names, stderr=output
        )
    last_line = log.read_text(errors="replace").splitlines()[-1]
    print(f"{target}: {last_line if code == 0 else f'failed, see {log}'}", flush=True)
    return code == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", help="default: all")
    parser.add_argument("--minutes", type=float, default=10, help="for each target; default: 10")
    options = parser.parse_args()
    fuzzer = sanitized.build("asan", "fuzzer") / "bin" / "fuzzer"
    known = subprocess.check_output([fuzzer], text=True).split()
    if unknown := set(options.targets) - set(known):
        parser.error(f"no target {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    seconds = max(1, round(60 * options.minutes))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda t: is_clean(fuzzer, t, seconds), options.targets or known))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
