"""Measures how long another chat waits while long transcripts are brought in, on SQLite.

python -m benchmarks.transcripts [--all]
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

from benchmarks.facts import DETAILS
from tests.support.clients import Api
from tests.support.server import Server

# What is repeated to fill a message, its length, the messages, and the transcripts at once.
LOADS = {
    "400 long messages": (f"{DETAILS['en']}. ", 4000, 400, 1),
    "100 of the most expensive text": ("1 ", 4000, 100, 1),
    "5,000 short messages": (DETAILS["zh"], 60, 5000, 1),
    "10 transcripts of 40 long messages at once": (DETAILS["zh"], 4000, 40, 10),
}


def measure(api: Api, piece: str, length: int, count: int, at_once: int) -> str:
    messages = [{"role": "user", "content": (piece * length)[:length]}] * count
    chat, waits, began = api.start(), [], time.monotonic()

    def import_transcript() -> None:
        body = {"customer": "heavy", "messages": messages}
        api.post("/conversations", json=body, timeout=None).raise_for_status()
        # Opening their next chat writes the line on this one.
        api.start(customer="heavy")

    with ThreadPoolExecutor(at_once) as pool:
        imports = [pool.submit(import_transcript) for _ in range(at_once)]
        while not all(each.done() for each in imports):
            asked = time.monotonic()
            api.say(chat, "How much is the X200?")
            waits.append(time.monotonic() - asked)
            time.sleep(0.2)
        for each in imports:
            each.result()
    took, waits = time.monotonic() - began, sorted(waits)
    median, worst = waits[len(waits) // 2], waits[-1]
    return f"{took:.0f} s; other replies: median {median:.2f} s, worst {worst:.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every load, and not only the first")
    loads = list(LOADS.items())[: None if parser.parse_args().all else 1]
    with TemporaryDirectory() as folder, Server(folder, "--demo") as server, Api(server) as api:
        api.say(api.start(), "How much is the X200?")
        for name, load in loads:
            print(f"{name}: {measure(api, *load)}", flush=True)


if __name__ == "__main__":
    main()
