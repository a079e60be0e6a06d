"""Derivations from a Bayesian network, whether it is given or stated as premises. docs/networks.md has the method."""
