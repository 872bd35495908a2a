"""A worker process: runs one heavy request at a time, until its connection closes."""

import gc
import os
import pickle
import select
import signal
import socket
import sys
from contextlib import suppress
from types import ModuleType

from app.routes import OPERATIONS
from app.workers.frames import SIZES, Update, frame_start
from app.workers.memory import keep_freed_memory, release_freed_memory
from services.job import Job


def _late_imports() -> list[tuple[ModuleType, str]]:
    """The entry points that are imported on first use, which an idle worker brings forward."""
    packages = [m for name, m in sys.modules.items() if name.startswith("services.")]
    return [(p, name) for p in packages if "__getattr__" in vars(p) for name in dir(p)]


def serve(connection: socket.socket) -> None:
    def progress(done: int, total: int, stage: str) -> None:
        connection.sendall(frame_start(Update(done, total, str(stage)), 0))

    def idle_for(seconds: float) -> bool:
        return not poller.poll(1000 * seconds)

    # `select` would refuse a descriptor above 1023, as a busy server hands out.
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    keep_freed_memory()
    incoming, waiting = connection.makefile("rb"), _late_imports()
    # A large request makes millions of objects and no garbage; collecting would triple its time.
    gc.disable()
    while True:
        while waiting and idle_for(0.05):
            getattr(*waiting.pop())
        gc.collect()
        gc.freeze()
        if idle_for(0.5):
            release_freed_memory()
        if not (sizes := incoming.read(SIZES.size)):
            return
        head_size, body_size = SIZES.unpack(sizes)
        call, limits = pickle.loads(incoming.read(head_size))
        # The serving process stops a job at its time limit, unless it has itself been killed.
        signal.alarm(min(limits.max_seconds + 5, 2**31 - 1))
        reply = OPERATIONS[call.path].run(
            call, incoming.read(body_size), Job(limits, progress=progress)
        )
        signal.alarm(0)
        connection.sendall(frame_start(reply._replace(body=b""), len(reply.body)))
        connection.sendall(reply.body)
        del reply


if __name__ == "__main__":
    # The serving process decides when work stops, so that a shutdown lets it finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.nice(10)
    with suppress(ConnectionError):
        serve(socket.socket(fileno=int(sys.argv[1])))
