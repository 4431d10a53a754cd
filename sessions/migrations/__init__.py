"""From one session format to the next.

The step to format N is `N.sql`, which changes the tables, and then `migrate` in `format_N.py`, which rewrites
what they hold. Either may be absent.
"""
