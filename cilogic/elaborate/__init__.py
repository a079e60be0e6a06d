"""Turning larger steps into the kernel's: tactics, table expansion and strict proofs. None of it is trusted."""
