"""The canonical call: parsing and rewrites, for catalog rows and answers alike. Nothing is ever run."""
