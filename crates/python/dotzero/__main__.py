"""The `dotzero` command, which hands what needs libtorch to a program that loads PyTorch's."""

import os
import signal
import sys

from dotzero import _native

_PYTORCH_VERSION = "2.11.0"
_PROGRAM = os.path.join(os.path.dirname(__file__), "dotzero-libtorch")


def _hand_over() -> str:
    """Replaces this process, or returns why it cannot."""
    # Importing this would double the time that other commands take to start.
    from importlib import metadata

    if not os.path.exists(_PROGRAM):
        return "this wheel was built without it; build one with `scripts/setup && scripts/wheel`"

    advice = f"run `pip install torch=={_PYTORCH_VERSION}`"
    try:
        pytorch = metadata.distribution("torch")
    except metadata.PackageNotFoundError:
        return f"PyTorch is not installed; {advice}"

    if pytorch.version.partition("+")[0] != _PYTORCH_VERSION:
        return f"PyTorch is {pytorch.version} here; {advice}"

    variable = "DYLD_LIBRARY_PATH" if sys.platform == "darwin" else "LD_LIBRARY_PATH"
    folders = [str(pytorch.locate_file("torch/lib")), os.environ.get(variable, "")]
    os.environ[variable] = os.pathsep.join(filter(None, folders))
    os.execv(_PROGRAM, sys.argv)


def main() -> int:
    # Python's handler would only take note of a Ctrl-C. It sets none where the signal is ignored.
    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    # The name in usages, and in commands that are printed to be copied.
    sys.argv[0] = os.environ["DOTZERO_COMMAND"] = "dotzero"
    return _native.command_line(sys.argv, _hand_over)


if __name__ == "__main__":
    sys.exit(main())
