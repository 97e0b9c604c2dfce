"""The evaluator of an answer's code, in any language. The code is never run.

A language's reader lowers its code to `tree`. `Evaluator` goes through each statement of that once, over the values
of `objects`, and gives its uses. `tracing` extends it to follow calls and loops, where a check needs their values.
"""
