"""Catalogs of the tools that live MCP servers list."""
