"""Hallucination scores that need no catalog."""
