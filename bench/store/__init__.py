"""What is kept on disk: the format of a run, its folder, and the journal of replies."""
