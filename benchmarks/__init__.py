"""Side-by-side runs against peers. `make bench` runs them and rewrites the book's results."""

import os

# Before NumPy loads, and inherited by the processes that the benchmarks start.
for _library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{_library}_NUM_THREADS"] = "1"
