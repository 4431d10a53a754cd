"""Child processes that do slow or import-heavy work for an event loop.

A request is a function with its arguments. A generator is stepped one yield at a time, the newest request
first, so that a fresh edit overtakes bulk work and any request can be cancelled between steps. Messages are
pickled over private pipes; none is ever stored.
"""

import pickle

HEADER_BYTES = 8


def framed(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(body).to_bytes(HEADER_BYTES) + body
