"""Exercises, and the marks that submissions earn."""
