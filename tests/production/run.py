"""`make test-production`: the suite on PostgreSQL, and then the tests of this folder."""

import os
import subprocess
import sys

from tests.production.services import Postgres

if __name__ == "__main__":
    # These depend on no database, and `make test` has run them.
    left_out = [f"--ignore=tests/{name}" for name in ("browser", "packaging", "contextmode/core")]
    with Postgres() as postgres:
        done = subprocess.run(
            [sys.executable, "-m", "pytest", *left_out, *sys.argv[1:]],
            env={**os.environ, "TEST_DATABASE_URL": postgres.url},
        )
    sys.exit(done.returncode)
