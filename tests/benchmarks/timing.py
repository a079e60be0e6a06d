"""How the benchmarks take a time."""

import os
from time import process_time


def timed(function, *arguments, clock=process_time, **options):
    """The seconds that a call took, and its result."""
    start = clock()
    result = function(*arguments, **options)
    return clock() - start, result


def children_time():
    """The processor time of the commands that have ended."""
    return sum(os.times()[2:4])
