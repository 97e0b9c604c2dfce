"""Catalog work that needs the judge or a model: validating, comparing versions, writing tasks."""
