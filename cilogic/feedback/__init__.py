"""Advice on a refused line, and hints for a gap."""
