import argparse
import asyncio
import resource

from benchmarks.speed import servers
from benchmarks.speed.measures import MEASURES


async def main(names: list[str]) -> None:
    with servers.model() as environment:
        for name in names:
            async for what, figure in MEASURES[name](environment):
                print(f"{what:<50} {figure}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    asyncio.run(main(parser.parse_args().only))
