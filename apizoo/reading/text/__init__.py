"""An answer as text, before any of it is read as code."""
