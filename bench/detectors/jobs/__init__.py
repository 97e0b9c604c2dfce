"""Running a detector over a file or a stored run: reading, resuming, evaluating, fitting."""
