"""Benchmark problems, hard instances, noise models, exact Markov chains and switch analysis."""
