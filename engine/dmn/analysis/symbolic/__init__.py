"""Symbolic execution without the prover: a model runs on a whole box of facts at once."""
