"""Mutation, dominance and the archive, which all searches share; GSEMO and the (1+1)-EA."""
