"""The parts from which a grammar of calls is built, for constrained decoding."""
