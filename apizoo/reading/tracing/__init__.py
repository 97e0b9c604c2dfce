"""Following a program, in any language, to the HTTP requests that it makes. It is never run.

A language's reader lowers its code to `tree`. `tracer` follows that over the values of `objects`, and `library` says
what standard functions and HTTP clients do with them.
"""
