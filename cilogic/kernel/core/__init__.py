"""The ten rules of Ivanovska and Giese, and the checker that replays a proof.

Read `context.py`, `rule.py` and `derivation.py` first. Each other file has a few rules, as one function each.
"""
