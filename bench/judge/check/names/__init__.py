"""Following names through a program, over any namespace; and checking them against a listed one."""
