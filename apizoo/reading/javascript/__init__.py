"""The reader for JavaScript and TypeScript. Only `detection` is imported before there is such code to read."""
