"""The wheel, built from the checkout and run outside it."""

import os
import re
import site
import subprocess
import sys
from pathlib import Path

import httpx2

from tests.support.clients import eventually

ROOT = Path(__file__).resolve().parents[2]


def test_the_installed_program_serves_the_demo_with_its_files(tmp_path):
    def run(*command):
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)

    run(sys.executable, "-m", "build", "--no-isolation", "--outdir=dist", ROOT)
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--no-deps", "--no-index", *(tmp_path / "dist").glob("*.whl"))
    # The dependencies are borrowed. The checkout is not: a borrowed folder's .pth is not read.
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])

    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PYTHONUNBUFFERED": "1"}
    with (tmp_path / "log").open("w") as log:
        server = subprocess.Popen(
            ["venv/bin/contextmode", "serve", "--demo", "--port=0"],
            cwd=tmp_path,
            env=environment,
            stdout=log,
            stderr=log,
        )
    try:
        eventually(lambda: server.poll() or "password" in (tmp_path / "log").read_text())
        url = re.search(r"http://\S+", (tmp_path / "log").read_text())[0]
        with httpx2.Client(base_url=url, trust_env=False) as client:
            assert "新对话" in client.get("?lang=zh").text
            for path in ("static/chat/main.js", "widget.js", "demo/", "admin/login/"):
                assert client.get(path).status_code == 200
        assert list(tmp_path.rglob("contextmode/db.sqlite3"))
    finally:
        server.kill()
        server.wait()
