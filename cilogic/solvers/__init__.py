"""Linear programs, Z3, events and decompositions. They know nothing of proofs."""
