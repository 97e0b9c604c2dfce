"""Runs: asking a model or reading recorded answers, judging, and the folder that keeps it all."""
