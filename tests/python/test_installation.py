"""The command, the stubs, and the examples."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import dotzero
import pytest
from conftest import COMMAND, ROOT, command, run

TINY = ("--board", "3x3", "--generations", 1, "--set", "selfplay.games=16", "--set", "evaluate.positions=4")


def succeeds(*arguments):
    done = run(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_command_has_its_exit_statuses_and_its_name():
    assert succeeds(COMMAND, "--version").startswith(f"dotzero {dotzero.__version__} ")
    assert "Usage: dotzero " in succeeds(sys.executable, "-m", "dotzero", "--help")
    assert [run(COMMAND, *words).returncode for words in (["show", "99x9"], ["shwo"])] == [1, 2]


def test_ctrl_c_ends_a_command_that_has_no_handler_of_its_own():
    # A process in the background may have inherited that it ignores the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    with subprocess.Popen(
        [COMMAND, "engine"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as engine:
        print("isready", file=engine.stdin, flush=True)
        assert engine.stdout.readline() == "readyok\n"
        engine.send_signal(signal.SIGINT)
        assert engine.wait(60) in (130, -signal.SIGINT)


def test_a_ctrl_c_that_was_ignored_stays_ignored():
    ignoring = ["sh", "-c", 'trap "" INT; exec "$0" engine', COMMAND]
    with subprocess.Popen(ignoring, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:
        for _ in range(2):
            print("isready", file=engine.stdin, flush=True)
            assert engine.stdout.readline() == "readyok\n"
            engine.send_signal(signal.SIGINT)


def test_a_gpu_without_the_right_pytorch_says_what_to_install():
    on_gpu = (COMMAND, "train", "--device", "cuda")
    assert "PyTorch is not installed; run `pip install torch==2.11.0`" in run(*on_gpu).stderr

    Path("torch-2.3.0.dist-info").mkdir()
    Path("torch-2.3.0.dist-info/METADATA").write_text("Name: torch\nVersion: 2.3.0\n")
    assert "PyTorch is 2.3.0 here" in run(*on_gpu, PYTHONPATH=".").stderr


@pytest.mark.pytorch
def test_with_pytorch_the_command_takes_the_path_of_a_gpu():
    assert "device cpu-as-gpu" in run(COMMAND, "train", *TINY, "--device", "cpu-as-gpu").stderr


@pytest.mark.pytorch
def test_the_stubs_are_those_of_the_module():
    succeeds(sys.executable, "-m", "mypy.stubtest", "dotzero._native")


def test_everything_public_has_a_docstring():
    for name in dotzero.__all__:
        exported = getattr(dotzero, name)
        members = [getattr(exported, member) for member in dir(exported) if not member.startswith("_")]
        assert all(item.__doc__ for item in [exported, *members]), name

    succeeds(sys.executable, "-c", "import doctest, dotzero; assert doctest.testmod(dotzero) == (0, 3)")


def run_examples(page):
    """As one notebook, whose comments `# -> VALUE` must hold."""
    code = "\n".join(examples(page))
    Path("notebook.py").write_text(re.sub(r"(?m)^(\S.*?)  # -> (.*)$", r"assert (\1) == (\2)", code))

    assert "dotzero." in code
    succeeds(sys.executable, "notebook.py")


def test_the_readmes_example():
    run_examples("README.md")


@pytest.mark.pytorch
def test_the_manuals_examples():
    run_examples("docs/python.md")


def test_the_command_trains_a_model_that_the_module_loads():
    model = command("train", "--run", "a run", *TINY)[-1]["model"]

    newest, named, untrained = (
        dotzero.Model.load(path).evaluate("3x3:0")[1]
        for path in ("a run", model, "a run/models/000000.safetensors")
    )
    assert newest == named != untrained


@pytest.mark.pytorch
def test_the_example_trains_a_network_of_ones_own():
    assert re.search(
        r"It solves \d+ of 446", succeeds(sys.executable, ROOT / "examples/own_network.py", "--time", "2s")
    )


@pytest.mark.pytorch
def test_the_package_and_the_examples_are_typed():
    succeeds(sys.executable, "-m", "mypy", "--strict", *ROOT.glob("examples/*.py"))
