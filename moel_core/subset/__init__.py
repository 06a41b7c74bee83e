"""Subset selection: objectives, POSS, greedy and exact search, and the regression baselines."""
