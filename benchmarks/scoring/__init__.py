"""Scores sets of examples, which `python -m benchmarks.scoring --help` describes."""
