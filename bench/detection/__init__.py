"""Running a detector over a file or a stored run: reading, going on after a stop, evaluating, fitting."""
