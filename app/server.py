"""Run the application under uvicorn."""

import gc
import os
import tempfile

import uvicorn
from uvicorn.supervisors import Multiprocess

from app.http.protocol import HttpProtocol
from app.settings import Settings


class _Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        # Left open here, the port would take connections that no process is going to answer.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def serve(settings: Settings) -> None:
    config = uvicorn.Config(
        "app.main:create_app",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        access_log=False,
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=settings.trusted_proxies,
        server_header=False,
        http=HttpProtocol,
        ws="none",
        # Longer than a proxy's own, so that it never sends on a connection that is closing.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=settings.shutdown_timeout,
    )
    if settings.workers == 1:
        # Collections during the imports free next to nothing, and take a tenth of the start-up.
        gc.disable()
        config.load()
        gc.freeze()
        gc.enable()
        uvicorn.Server(config).run()
        return
    with tempfile.TemporaryDirectory(prefix="booksum-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        _Supervisor(config, [config.bind_socket()]).run()
