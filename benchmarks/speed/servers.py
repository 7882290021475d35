"""Starts each server in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory

import psutil

from tests.support.server import STARTUP_SECONDS, Server, free_port


@dataclass(frozen=True)
class Running:
    port: int
    process: psutil.Process
    # Ours, for its commands and pages.
    shop: Server | None = None

    @property
    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])

    @property
    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6


@contextmanager
def model() -> Iterator[dict[str, str]]:
    """Gives the environment in which a server uses it."""
    port = free_port()
    with _process(port, {}, "benchmarks.speed.model", str(port)):
        yield {
            "OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1",
            "OPENAI_API_KEY": "none",
            "CHATBOT_MODEL": "chat",
            "CHATBOT_HELPER_MODEL": "helper",
        }


@contextmanager
def rival(name: str, environment: dict[str, str]) -> Iterator[Running]:
    port, application = free_port(), f"benchmarks.speed.{name}:application"
    with TemporaryDirectory() as folder:
        environment = {**environment, "BENCHMARK_FOLDER": folder}
        with _process(port, environment, "daphne", "-v0", f"-p{port}", application) as running:
            yield running


@contextmanager
def ours(environment: dict[str, str], conversations: int = 100) -> Iterator[Running]:
    with TemporaryDirectory() as folder:
        server = Server(folder, environment=environment)
        stock(server, f"fill({conversations})")
        with server:
            yield Running(server.port, psutil.Process(server.process.pid), server)


def stock(server: Server, call: str) -> str:
    """Calls a function of `benchmarks.speed.stock` on the server's database."""
    return server.shell(f"from benchmarks.speed import stock; stock.{call}")


@contextmanager
def _process(port: int, environment: dict[str, str], *module: str) -> Iterator[Running]:
    process = subprocess.Popen([sys.executable, "-m", *module], env=os.environ | environment)
    try:
        deadline = time.monotonic() + STARTUP_SECONDS
        while not _listens(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{module} did not start.")
            time.sleep(0.1)
        yield Running(port, psutil.Process(process.pid))
    finally:
        process.kill()
        process.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
