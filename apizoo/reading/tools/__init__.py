"""Tool calls: native ones in each provider's shape, and written ones in each model family's format."""
