"""Runs scripts under profiles, in worker processes that hold a copy of the shop's set-up."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import repeat
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.management import call_command
from django.forms import model_to_dict

from chatbot.evaluation import scratch
from chatbot.evaluation.playback import Outcome
from chatbot.evaluation.results import Pricing, Result, result_of
from chatbot.evaluation.scripts import Script
from contextmode.models import Profile

# Shows the progress of the outcomes under a profile's name, and passes them on.
Tracker = Callable[[Iterator[Outcome], str], Iterator[Outcome]]


@dataclass(frozen=True)
class Bench:
    pool: ProcessPoolExecutor
    scripts: Sequence[Script]
    lossy: bool
    pricing: Pricing
    track: Tracker

    def run(self, profile: Profile) -> Result:
        fields = model_to_dict(profile, exclude=["id", "is_default"])
        outcomes = self.pool.map(scratch.run, self.scripts, repeat(fields), repeat(self.lossy))
        tracked = self.track(outcomes, profile.name)
        return result_of(fields, list(zip(self.scripts, tracked, strict=True)), self.pricing)


@contextmanager
def workers(
    count: int, *, with_models: bool, with_embeddings: bool = False
) -> Iterator[ProcessPoolExecutor]:
    # Each worker pays to embed the whole catalogue again.
    environment = {} if with_embeddings else {"CHATBOT_EMBEDDING_MODEL": ""}
    if not with_models:
        environment |= {"CHATBOT_MODEL": "", "CHATBOT_HELPER_MODEL": ""}
    with TemporaryDirectory(prefix="contextmode-evaluation-") as folder:
        fixture = str(Path(folder) / "shop.jsonl")
        call_command("dumpdata", *scratch.COPIED, format="jsonl", output=fixture, verbosity=0)
        pool = ProcessPoolExecutor(
            count, get_context("spawn"), scratch.set_up, (folder, fixture, environment)
        )
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)
