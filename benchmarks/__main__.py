"""Run every benchmark, or those named: `python -m benchmarks library build`."""

import platform
import subprocess
import sys
from pathlib import Path

from iclbook.machine import cores

known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
if unknown := set(sys.argv[1:]) - set(known):
    sys.exit(f"No benchmark called {', '.join(unknown)}: choose from {', '.join(known)}")
print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, {cores()} cores")
for name in sys.argv[1:] or known:
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.bench_{name}"], check=True)
