import gettext
import os
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest

ROOT = Path(__file__).resolve().parents[2]
CATALOGUE = "locale/zh_Hans/LC_MESSAGES/django"

pytestmark = pytest.mark.parametrize("package", ["chatbot", "contextmode"])


def test_every_string_has_its_chinese_and_is_compiled(package):
    entries = polib.pofile(ROOT / package / f"{CATALOGUE}.po")
    assert [entry.msgid for entry in entries if not entry.translated()] == []
    with (ROOT / package / f"{CATALOGUE}.mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    plain = [entry for entry in entries if not (entry.msgid_plural or entry.msgctxt)]
    assert [compiled.gettext(entry.msgid) for entry in plain] == [entry.msgstr for entry in plain]


@pytest.mark.skipif(not shutil.which("xgettext"), reason="Install GNU gettext to run this.")
def test_the_catalogue_has_every_string_of_the_source(package, tmp_path):
    shutil.copytree(ROOT / package, tmp_path, dirs_exist_ok=True)
    if package == "chatbot":
        shutil.copytree(ROOT / "templates", tmp_path / "templates")
    collect = [sys.executable, "-m", "django", "makemessages", "--locale=zh_Hans", "--no-obsolete"]
    subprocess.run(collect, cwd=tmp_path, env={"PATH": os.environ["PATH"]}, check=True)

    found, kept = (polib.pofile(root / f"{CATALOGUE}.po") for root in (tmp_path, ROOT / package))
    assert {entry.msgid for entry in found} == {entry.msgid for entry in kept}
