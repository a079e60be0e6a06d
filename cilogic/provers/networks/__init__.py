"""Derivations from a Bayesian network, whether it is given or stated as premises. docs/methods.md has the method."""
