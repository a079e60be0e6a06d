"""The rules that say what is best: MEU for a strategy, and MPE for an explanation."""
