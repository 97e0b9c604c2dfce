"""Checking values against a JSON Schema. jsonschema is slow to load, so import this only when there is a schema."""

from bench.judge.check.schema.dialects import Definitions
from bench.judge.check.schema.faults import SchemaChecker
from bench.judge.check.schema.of_requests import RequestSchemaChecker

__all__ = ["Definitions", "RequestSchemaChecker", "SchemaChecker"]
