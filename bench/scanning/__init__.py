"""Checking source files and folders, with no task and no model."""
