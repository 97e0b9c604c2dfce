"""Statistics, leaderboards and the HTML report."""
