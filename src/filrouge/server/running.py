"""Listening, in one process or several, until a signal says to stop."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
import warnings
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI
from pydantic import TypeAdapter
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from filrouge.errors import FilrougeError, InvalidInput
from filrouge.server.app import create_app
from filrouge.server.config import Config
from filrouge.server.refusals import log

_CONFIG = TypeAdapter(Config)
_HANDOVER = "FILROUGE_WORKER_CONFIG"


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown address"
        raise InvalidInput(f"Cannot listen on {host}, port {port}: {cause}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def uvicorn_config(app: FastAPI | str, config: Config, workers: int = 1) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        factory=isinstance(app, str),
        workers=workers,
        log_level="warning",
        access_log=False,
        lifespan="on",
        ws="none",
        server_header=False,
        proxy_headers=False,  # the peer's own address decides whether it is the trusted proxy
        timeout_keep_alive=75,  # longer than a proxy's, which would else reuse a closing connection
        timeout_worker_healthcheck=60,  # importing ADK is slow
        timeout_graceful_shutdown=int(config.limits.turn_seconds) + 5,
    )


class _Supervisor(Multiprocess):
    """Uvicorn's supervisor of workers, which closes the port as soon as it is told to stop."""

    def terminate_all(self) -> None:
        # Or new clients would wait, unanswered, until the last turn ends.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def serve(
    app: FastAPI, config: Config, listener: socket.socket, workers: int, ready: Callable[[], None]
) -> None:
    """On SIGTERM or Ctrl-C, stop listening, let the turns finish, and return."""
    if workers > 1:
        os.environ[_HANDOVER] = _CONFIG.dump_json(config).decode()
        settings = uvicorn_config(f"{__name__}:worker", config, workers)
        supervisor = _Supervisor(settings, sockets=[listener])
        ready()
        supervisor.run()
        if any(process.exitcode == STARTUP_FAILURE for process in supervisor.processes):
            raise FilrougeError("A worker could not start. The log above has the cause.")
        return
    server = uvicorn.Server(uvicorn_config(app, config))
    for stop in (signal.SIGTERM, signal.SIGINT):
        # Uvicorn raises the signal again once it has finished, which would fail a clean exit.
        signal.signal(stop, lambda *_: setattr(server, "should_exit", True))
    ready()
    server.run(sockets=[listener])


def configure_logs() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    if not os.environ.get("FILROUGE_DEBUG"):
        # ADK logs each error that it also raises.
        logging.getLogger("google_adk").setLevel(logging.CRITICAL + 1)
        logging.getLogger("google_genai").setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", r"\[EXPERIMENTAL\]")


def _stop_with_supervisor() -> None:
    """An orphan would keep the port from the server that replaces it."""
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os.kill(os.getpid(), signal.SIGTERM)


def worker() -> FastAPI:
    configure_logs()
    threading.Thread(target=_stop_with_supervisor, daemon=True).start()
    try:
        return create_app(_CONFIG.validate_json(os.environ.pop(_HANDOVER)))
    except FilrougeError as error:
        log.error("%s", error)
        # Any other code would be restarted for ever, and a slow exit would pass for a hang.
        os._exit(STARTUP_FAILURE)
