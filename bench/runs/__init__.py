"""Runs: asking a model or reading recorded answers, judging, and counting."""
