- id: scan
  name: scan for invented APIs
  description: Finds names that the project's installed libraries do not have.
  entry: api-hallucination-bench scan --hook
  language: python
  # pre-commit always installs the repository's root. These give it the slim install's libraries in place of its own.
  additional_dependencies: [--no-deps, --requirement=slim/requirements.txt]
  types_or: [python, jupyter, markdown]
  require_serial: true  # each process would import the libraries again

- id: scan-installed
  name: scan for invented APIs
  description: The same, with the api-hallucination-bench that is already on PATH.
  entry: api-hallucination-bench scan --hook
  language: system
  types_or: [python, jupyter, markdown]
  require_serial: true
