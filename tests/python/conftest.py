"""The tests of the installed wheel. tests/python/run starts them."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
COMMAND = Path(sys.executable).with_name("dotzero")


def pytest_configure(config):
    config.addinivalue_line("markers", "pytorch: runs after PyTorch is installed, and all others before")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "cache/data"))


def run(*arguments, **variables):
    """With no variable set but these, so that nothing can come from the checkout."""
    words = [str(word) for word in arguments]
    return subprocess.run(words, capture_output=True, text=True, env={"HOME": ".", **variables}, check=False)


def command(*arguments):
    done = run(COMMAND, *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(row) for row in done.stdout.splitlines()]


def untimed(rows):
    return [{key: value for key, value in row.items() if "seconds" not in key} for row in rows]


def line_count(position):
    return 2 * position.width * position.height + position.width + position.height


def knows_nothing(positions):
    return np.ones((len(positions), line_count(positions[0]))), np.zeros(len(positions))
