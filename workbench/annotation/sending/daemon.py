"""The runner's process. It tells its starter, in one line of JSON, the run's id or why there is none."""

import asyncio
import gc
import json
import os
import sys
import traceback
from contextlib import suppress

from sessions.store import Store
from workbench.annotation.api import Annotation
from workbench.annotation.orders import Order
from workbench.annotation.sending.runner import Runner
from workbench.errors import EXPLAINED
from workbench.files import log_file
from workbench.provider_registry import PROVIDERS
from workbench.text.records import from_json


def _log(text: str) -> None:
    for key in filter(None, (os.environ.get(kind.key_variable, "").strip() for kind in PROVIDERS.values())):
        text = text.replace(key, "[key]")
    print(text, file=sys.stderr, flush=True)


def main(session: str, order: str) -> None:
    starter = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for name in ("OPENAI_LOG", "ANTHROPIC_LOG"):  # They would write headers and texts to our log.
        os.environ.pop(name, None)

    def tell(**message: object) -> None:
        with suppress(OSError, ValueError), starter:  # The starter may be gone, or have been told already.
            starter.write(json.dumps(message) + "\n")

    def started(run: int) -> None:
        tell(run=run)
        gc.freeze()  # The SDK and the plan are here to stay. Scanning them would stall every connection.

    async def work() -> None:
        try:
            await Runner(Annotation(Store(session)), from_json(Order, json.loads(order)), started).run()
        except asyncio.CancelledError:
            tell(error="The run was stopped before its first request.")
        except EXPLAINED as error:
            _log(str(error))
            tell(error=str(error))
        except Exception as error:
            _log(traceback.format_exc())
            tell(error=f"Unexpected {type(error).__name__}. Details are in {log_file('runner')}.")
        os._exit(0)  # Without waiting for a thread that is still downloading a model.

    asyncio.run(work())


if __name__ == "__main__":
    main(*sys.argv[1:])
