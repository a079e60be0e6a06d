"""Rules beyond the ten. Each is trusted only by a proof that uses it."""
