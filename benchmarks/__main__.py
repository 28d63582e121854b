"""Runs the benchmarks that are named, or all of them, each in a process of its own."""

import subprocess
import sys

TIMED = ("speed", "signoff", "rules", "runner", "catalogs", "records")

for name in sys.argv[1:] or TIMED:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
