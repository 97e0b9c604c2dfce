"""Checking against libraries that are asked, name by name, in the interpreter where they are installed."""
