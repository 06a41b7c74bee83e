"""Kernels that every evolutionary algorithm here shares: mutation, dominance, the archive."""
