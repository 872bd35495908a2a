"""Worker processes for heavy requests, behind a bounded queue.

Each worker has its own connection, so one can be killed when its client leaves, or can die,
without harm to any other request.
"""

import asyncio
import os
import pickle
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from app.http.bodies import Body
from app.http.metrics import Metrics
from app.http.problems import RefusalError
from app.http.replies import Reply
from app.workers.frames import SIZES, Update, frame_start
from app.workers.threads import ONE_THREAD
from services.errors import ErrorCode

# Bodies move in pieces, so that no copy holds up the event loop.
_PIECE = 2**19


class Worker:
    def __init__(
        self,
        process: "subprocess.Popen[bytes]",
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        self._process, self._reader, self._writer = process, reader, writer
        # Whether it has been given a request whose reply is not yet read to the end.
        self.busy = False

    @classmethod
    async def start(cls) -> "Worker":
        ours, theirs = socket.socketpair()
        with theirs:
            # -P keeps a folder named app in the current directory from shadowing this package.
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "app.workers.worker", str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env=os.environ | ONE_THREAD | {"PYTHONPATH": _import_path()},
                start_new_session=True,
            )
        return cls(process, *await asyncio.open_connection(sock=ours, limit=_PIECE))

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    async def ask(self, head: object, body: Body) -> None:
        self.busy = True
        self._writer.write(frame_start(head, body.size))
        for piece in body.hand_over():
            if self._writer.is_closing():
                raise ConnectionResetError
            self._writer.write(piece)
            await self._writer.drain()

    async def read_head(self) -> tuple[Update | Reply, int]:
        head_size, body_size = SIZES.unpack(await self._reader.readexactly(SIZES.size))
        return pickle.loads(await self._reader.readexactly(head_size)), body_size

    async def read_piece(self, left: int) -> bytes:
        """The next piece of a reply of which `left` bytes remain."""
        piece = await self._reader.read(min(left, _PIECE))
        if not piece:
            raise ConnectionResetError
        self.busy = len(piece) < left
        return piece

    def stop(self) -> "asyncio.Future[int]":
        self._process.kill()
        self._writer.transport.abort()
        return asyncio.get_running_loop().run_in_executor(None, self._process.wait)


def _import_path() -> str:
    inherited = os.environ.get("PYTHONPATH")
    return os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), inherited]))


class WorkerPool:
    """One worker starts with the service, and the others when they are first needed."""

    def __init__(self, workers: int, queue_size: int, metrics: Metrics) -> None:
        self._free, self._places = asyncio.Semaphore(workers), workers + queue_size
        self._idle: list[Worker] = []
        self._admitted, self._metrics = 0, metrics

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._idle.append(await Worker.start())
        try:
            yield
        finally:
            await asyncio.gather(*(worker.stop() for worker in self._idle))
            self._idle.clear()

    def check_room(self) -> None:
        if self._admitted >= self._places:
            raise RefusalError(
                ErrorCode.BUSY,
                f"{self._places} heavy requests are already running or waiting. Try again shortly.",
            )

    @contextmanager
    def place(self) -> Iterator[None]:
        """A place in the queue."""
        self.check_room()
        self._admitted += 1
        try:
            with self._metrics.heavy_requests.track_inprogress():
                yield
        finally:
            self._admitted -= 1

    @asynccontextmanager
    async def worker(self) -> AsyncIterator[Worker]:
        """Lend a worker. One that comes back in the middle of a request is killed."""
        async with self._free:
            worker = await self._take()
            try:
                yield worker
            except (ConnectionError, asyncio.IncompleteReadError):
                self._metrics.workers_lost.inc()
                raise RefusalError(
                    ErrorCode.WORKER_LOST,
                    "The process working on this request stopped, perhaps for lack of memory. "
                    "Try again, or send less at once.",
                ) from None
            finally:
                if worker.busy:
                    worker.stop()
                else:
                    self._idle.append(worker)

    async def _take(self) -> Worker:
        while self._idle:
            worker = self._idle.pop()
            if worker.alive:
                return worker
            self._metrics.workers_lost.inc()
            worker.stop()
        return await Worker.start()
