"""One question from a user, answered with a verified call or with checked prose."""
