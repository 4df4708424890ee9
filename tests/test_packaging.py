"""What somebody gets who installs Tracelore, and has no checkout."""

import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent
PACKAGES = [marker.parent for marker in ROOT.glob("*/tracelore*/py.typed")]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_every_file_of_the_packages(installed):
    assert len(PACKAGES) == 4
    for package in PACKAGES:
        assert files_in(package).keys() <= files_in(installed / package.name).keys()


def test_an_installed_wheel_gives_the_examples(installed, tmp_path):
    command = [sys.executable, "-m", "tracelore_cli", "examples"]
    settings = os.environ | {"PYTHONPATH": str(installed)}
    subprocess.run(command, cwd=tmp_path, env=settings, check=True)
    assert files_in(tmp_path / "examples") == files_in(ROOT / "examples")


def test_copying_the_examples_keeps_an_edited_one(in_process, tmp_path):
    (tmp_path / "door.lore").write_text("+ mine")
    in_process("examples", ".")
    assert files_in(tmp_path) == files_in(ROOT / "examples") | {Path("door.lore"): b"+ mine"}


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder): path.read_bytes() for path in paths}
