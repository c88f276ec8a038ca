"""A wheel works without the checkout."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

from taskshift.publishing import cli
from tools.chapters import ROOT

WRITE = """
from pathlib import Path
from taskshift.publishing import cli
cli.write_book(Path("../from-wheel"))
print(cli.__file__)
"""


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob("**/*.*")}


def test_a_wheel_writes_the_same_book_as_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    installed = tmp_path / "installed"
    with ZipFile(wheel) as archive:
        archive.extractall(installed)
    assert {path.name.split("-")[0] for path in installed.iterdir()} == {"taskshift"}

    used = subprocess.check_output([sys.executable, "-c", WRITE], cwd=installed, text=True)
    assert Path(used.strip()).is_relative_to(installed)
    cli.write_book(tmp_path / "from-checkout")
    assert contents(tmp_path / "from-wheel") == contents(tmp_path / "from-checkout")
