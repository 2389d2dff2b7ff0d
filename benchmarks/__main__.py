"""Runs every benchmark, each in its own process, or those whose names hold a given word."""

import subprocess
import sys
from pathlib import Path

failed = []
for path in sorted(Path(__file__).parent.glob("[a-z]*.py")):
    is_wanted = any(word in path.stem for word in sys.argv[1:] or [""])
    is_benchmark = "\ndef main(" in path.read_text(encoding="utf-8")
    if (
        is_wanted
        and is_benchmark
        and subprocess.call([sys.executable, "-m", f"benchmarks.{path.stem}"])
    ):
        failed.append(path.stem)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
