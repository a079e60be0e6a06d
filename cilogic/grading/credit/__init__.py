"""Partial credit for a proof that is unfinished, or has a wrong line."""
