"""Scoring logged conversations, a turn at a time."""
