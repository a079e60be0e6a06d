"""Derivations from a Bayesian network's Ax(B)."""

from cilogic.provers.networks.likelihoods import likelihoods
from cilogic.provers.networks.separation import OpenPath, separation

__all__ = ["OpenPath", "likelihoods", "separation"]
