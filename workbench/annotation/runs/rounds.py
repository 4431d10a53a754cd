"""How many requests go into each batch, for the runner and for the quote's forecast alike."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

MOST_CHARACTERS = 15_000_000
"""Keeps a batch under 200 MB even where JSON writes each character as twelve."""


class Request(NamedTuple):
    """A prompt's length, and its likely and greatest cost."""

    characters: int
    likely: float
    greatest: float


def fitting(requests: Iterable[Request], room: float, batch_size: int) -> int:
    """How many of the first requests make a batch whose greatest cost fits in `room`."""
    count = characters = 0
    for request in requests:
        if count == batch_size or characters >= MOST_CHARACTERS or request.greatest > room:
            break
        count, characters, room = count + 1, characters + request.characters, room - request.greatest
    return count


def rounds(requests: Sequence[Request], room: float, batch_size: int) -> tuple[int, int]:
    """How many batches these make if each costs what is likely, and how many requests are left over."""
    count = sent = 0
    while size := fitting((requests[at] for at in range(sent, len(requests))), room, batch_size):
        room -= sum(request.likely for request in requests[sent : sent + size])
        count, sent = count + 1, sent + size
    return count, len(requests) - sent
