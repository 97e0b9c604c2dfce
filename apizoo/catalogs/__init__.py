"""The data that comes with the package."""
