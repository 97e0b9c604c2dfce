"""The Python reader: parse what parses, salvage the rest, and walk it with Python's own scopes."""
