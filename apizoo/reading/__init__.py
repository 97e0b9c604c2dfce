"""From an answer's text to what it uses. Nothing here knows a catalog, and nothing is ever run."""
