"""Following a program through its calls and loops, to the values of its arguments and the requests that it makes.

`Tracer` extends the evaluator. `library` says what standard functions and HTTP clients do with its objects.
"""
