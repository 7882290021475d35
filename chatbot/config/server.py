"""Runs daphne in this process, and stops it without cutting replies short."""

import asyncio
import gc
import socket
from collections.abc import Callable

# Before anything else of Twisted's, since it installs the reactor.
from daphne.server import Server, twisted_loop  # isort: skip
from twisted.internet import defer, reactor

from chatbot.config.asgi import application, start_sweeper
from chatbot.config.bodies import BoundedFactory
from chatbot.conversations.runner import runner

# How long replies in hand may take to finish once the process is told to stop.
STOP_PATIENCE = 20
BACKLOG = 1024
YOUNG_OBJECTS = 20_000
MAX_FRAME_BYTES = 256 * 2**10


class GracefulServer(Server):
    def kill_all_applications(self) -> defer.Deferred:
        return defer.Deferred.fromFuture(asyncio.ensure_future(self._wind_down()))

    async def _wind_down(self) -> None:
        start_sweeper().cancel()
        await runner.stop(STOP_PATIENCE)
        # A moment for the last replies to reach their sockets and requests.
        await asyncio.sleep(0.2)
        running = [each.get("application_instance") for each in self.connections.values()]
        for instance in filter(None, running):
            instance.cancel()
        await asyncio.gather(*filter(None, running), return_exceptions=True)


def listen(host: str, port: int) -> socket.socket:
    """Bound here rather than by daphne, which would only log that the port is taken."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    listener.setblocking(False)
    return listener


def run(listener: socket.socket, on_ready: Callable[[], None]) -> None:
    def ready() -> None:
        reactor.adoptStreamPort(listener.fileno(), listener.family, BoundedFactory(server))
        twisted_loop.call_soon(start_sweeper)
        # What was loaded until now stays for good, so the collector need not walk it again.
        gc.freeze()
        # A long chat's messages would set it off several times for each reply.
        gc.set_threshold(YOUNG_OBJECTS)
        on_ready()

    server = GracefulServer(
        application,
        ["adopted"],
        ready_callable=ready,
        server_name="",
        websocket_max_message_size=MAX_FRAME_BYTES,
        websocket_max_frame_size=MAX_FRAME_BYTES,
    )
    server.endpoints = []
    server.run()
