"""Speed, memory and quality targets. Run one with `python -m benchmarks.NAME`."""
