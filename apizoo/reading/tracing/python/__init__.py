"""Lowering Python's syntax tree."""
