"""Sparse regression: the R² objective, its exact solver, and the baselines made for it."""
