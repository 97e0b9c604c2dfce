"""Test doubles and shared helpers."""
