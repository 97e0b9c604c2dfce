"""Installed packages, read by importing them."""
