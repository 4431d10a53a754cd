"""The child's side: it steps the newest request first, and ends with its parent."""

import os
import pickle
import queue
import sys
import threading
import time
import traceback
from collections.abc import Generator
from contextlib import suppress
from typing import Any

from workbench.errors import SHOWN, UserError
from workbench.files import log_file
from workbench.jobs import HEADER_BYTES, framed
from workbench.jobs.operations import Operation
from workbench.jobs.progress import throttled

GRACE_SECONDS = 3


def _steps(request: bytes) -> Generator[Any, None, None]:
    work, arguments, options = pickle.loads(request)  # This may open the session, and so may fail.
    result = (work.steps if isinstance(work, Operation) else work)(*arguments, **options)
    yield (yield from throttled(result)) if isinstance(result, Generator) else result


def _receive(requests: "queue.SimpleQueue[bytes | None]") -> None:
    with os.fdopen(os.dup(0), "rb") as pipe:
        while header := pipe.read(HEADER_BYTES):
            requests.put(pipe.read(int.from_bytes(header)))
    requests.put(None)
    time.sleep(GRACE_SECONDS)  # The parent is gone: let the open steps tidy up, but not run on.
    os._exit(0)


def _step(name: str, number: int, active: dict[int, Generator[Any, None, None]]) -> bytes:
    try:
        value = next(active[number])
        return b"" if value is None else framed((number, "value", value))
    except StopIteration:
        ending: tuple[str, Exception | None] = ("end", None)
    except SHOWN as error:
        ending = ("error", error if isinstance(error, UserError) else UserError(str(error)))
    except Exception as error:
        with suppress(OSError):
            traceback.print_exc()
        ending = ("error", UserError(f"Unexpected {type(error).__name__}. Details are in {log_file(name)}."))
    active.pop(number).close()
    return framed((number, *ending))


def _serve(name: str) -> None:
    os.nice(5)  # The interface comes first.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What libraries print goes to the log, not into the replies.
    requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=[requests], daemon=True).start()
    active: dict[int, Generator[Any, None, None]] = {}
    with suppress(BrokenPipeError):
        while True:
            if active and requests.empty():
                replies.write(_step(name, max(active), active))
                replies.flush()
            elif message := requests.get():
                number, request = pickle.loads(message)
                if request:
                    active[number] = _steps(request)
                elif number in active:
                    active.pop(number).close()
            else:
                break
    for steps in active.values():
        steps.close()
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1])
