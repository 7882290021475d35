"""The secret key that is generated on first use and kept in the data folder."""

import secrets
from pathlib import Path

from filelock import FileLock


def kept_secret_key(data_dir: Path) -> str:
    path = data_dir / "secret_key"
    with FileLock(data_dir / "secret_key.lock"):
        path.touch(mode=0o600)
        if not path.read_text().strip():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
