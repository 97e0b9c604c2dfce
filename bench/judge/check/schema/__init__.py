"""Checking values against a JSON Schema. jsonschema is slow to load, so import this only when there is a schema."""

from bench.judge.check.schema.faults import SchemaChecker

__all__ = ["SchemaChecker"]
