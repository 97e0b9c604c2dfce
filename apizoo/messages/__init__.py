"""Providers' messages and responses as a `Conversation`. Each provider has a table of its parts."""
