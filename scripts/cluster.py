#!/usr/bin/env python3
"""Runs `dotzero train` or `dotzero solve` with its jobs as tasks on a Ray cluster.

    scripts/cluster.py --run runs/big --time 2h --set selfplay.shards=64
    scripts/cluster.py solve positions.jsonl --time 1h --json
    scripts/cluster.py solve 4x5 --tables /shared/tables --time 1h

Arguments that are not listed here go to that command. Every node needs dotzero. Only a solve with
--tables needs a shared folder: all cores then work on the same tables there.
"""

import argparse
import errno
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT, signal.SIGHUP)
# As under nohup. They are noted before Ray sets handlers of its own.
IGNORED = [number for number in SIGNALS if signal.getsignal(number) == signal.SIG_IGN]

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
try:
    import ray
except ImportError as missing:
    raise SystemExit("error: Ray is missing; install it with `pip install ray`") from missing


def play(dotzero: str, job: str, model: bytes, device: str) -> bytes:
    """One shard, on whichever node Ray chose."""
    with tempfile.TemporaryDirectory() as folder:
        model_file, out = Path(folder, "model.safetensors"), Path(folder, "shard.jsonl.zst")
        model_file.write_bytes(model)
        command = [dotzero, "shard", "-", "--model", str(model_file), "--out", str(out), "--device", device]
        work_on(command, job)
        return out.read_bytes()


def solve(dotzero: str, job: str) -> str:
    """One position, on whichever node Ray chose."""
    return work_on([dotzero, "solve", "-", "--json", "--threads", "1", *json.loads(job)["arguments"]], job)


def help_to_solve(dotzero: str, arguments: list[str]) -> None:
    """The same solve as the coordinator's, which takes whichever sheets are free."""
    work_on([dotzero, "solve", *arguments, "--threads", "1"], "")


def work_on(command: list[str], job: str) -> str:
    done = subprocess.run(command, input=job, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return done.stdout

    # A process that was ended by a signal was pre-empted, and Ray may try it again.
    was_ended = done.returncode < 0 or done.returncode == 130
    raise (InterruptedError if was_ended else RuntimeError)(
        done.stderr.strip() or f"status {done.returncode}"
    )


def deliver(out: Path, shard: bytes) -> None:
    """The trainer takes a file as soon as it has its name, so the name comes last."""
    draft = out.with_name(f".unfinished-{out.name}")
    with draft.open("wb") as file:
        file.write(shard)
        file.flush()
        try:
            os.fsync(file.fileno())
        except OSError as error:
            # Some mounts cannot.
            if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):
                raise
    draft.replace(out)


class Coordinator:
    """The dotzero that hands out the jobs. It stops when this process ends, however that happens."""

    def __init__(self, command: list[str]) -> None:
        # It is stopped by SIGTERM, so it must not inherit that as ignored.
        signal.signal(signal.SIGTERM, lambda *_: None)

        # In a group of its own, so that one Ctrl-C does not reach it twice, which would end it unsaved.
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
        )

        # The watchdog sends one SIGTERM when its pipe closes, as it does even if this process is killed.
        reader, writer = os.pipe()
        script = f"read line; kill {self.process.pid} 2>/dev/null"
        self.watchdog = subprocess.Popen(script, shell=True, stdin=reader, start_new_session=True)
        self.pipe = os.fdopen(writer, "wb", buffering=0)
        os.close(reader)

    def stop(self) -> None:
        """Asks it to save and stop. Asking again changes nothing."""
        self.pipe.close()

    def interrupt(self) -> None:
        """As Ctrl-C does in a local run: the first stops it, and the second ends it at once."""
        if self.pipe.closed:
            self.process.terminate()
        self.stop()

    def wait(self) -> int:
        # Unread output would hold it up.
        self.process.communicate()

        # Its number may now be given to another process.
        self.watchdog.kill()
        self.watchdog.wait()
        return self.process.returncode


def connect(address: str) -> None:
    """Joins the cluster, or exits with the reason why that failed."""
    try:
        ray.init(address=address, log_to_driver=False, logging_level="warning")
    except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
        reason = " ".join(str(error).split())

        # By name, since older versions of Ray only quote this error in another.
        if "AuthenticationError" in f"{error!r} {error.__context__!r}":
            reason = (
                f"the token for the Ray cluster at {address} is missing or wrong; "
                "use the head's ~/.ray/auth_token or RAY_AUTH_TOKEN, and its RAY_AUTH_MODE"
            )
        elif reason.startswith("Version mismatch"):
            reason = f"every node needs the same versions of Ray and Python. {reason}"
        elif isinstance(error, ConnectionError):
            reason = f"no Ray cluster at {address}; run `ray start --head` first, with Ray {ray.__version__}"
        else:
            reason = f"cannot join the Ray cluster at {address}: {reason}"

        raise SystemExit(f"error: {reason}") from error


def as_task(function: Callable[..., Any], gpus: float) -> Any:
    """Ray runs it again if its worker is lost."""
    return ray.remote(num_cpus=1, num_gpus=gpus, max_retries=10, retry_exceptions=[InterruptedError])(
        function
    )


def drive_solving(solver: Coordinator, dotzero: str) -> str | None:
    """Hands out the solver's jobs until it ends. Returns why a job failed, if one did."""
    task = as_task(solve, 0)
    failures: list[str] = []
    one_at_a_time = threading.Lock()

    def finish(_keep_alive: object, result: Future[str]) -> None:
        try:
            # Once it has enough answers, it ends without reading the others.
            with one_at_a_time, suppress(BrokenPipeError, ValueError):
                print(result.result(), end="", file=solver.process.stdin, flush=True)
        except ray.exceptions.RayError as error:
            if not failures and solver.process.poll() is None:
                failures.append(f"a job failed: {getattr(error, 'cause', error)}")
                solver.stop()

    for row in solver.process.stdout or []:
        if row.startswith('{"dotzero_solve_job_version"'):
            answer = task.remote(dotzero, row)
            answer.future().add_done_callback(partial(finish, answer))
        else:
            print(row, end="", file=sys.__stdout__, flush=True)
    return next(iter(failures), None)


def drive_sweeps(solver: Coordinator, dotzero: str, arguments: list[str]) -> None:
    """Has each core help until the solver ends. It needs no helper, so a failure only slows it down."""
    task = as_task(help_to_solve, 0)

    def finish(_keep_alive: object, result: Future[None]) -> None:
        error = result.exception()
        if error and solver.process.poll() is None:
            print(f"A helper failed: {getattr(error, 'cause', error)}", file=sys.stderr)

    for _ in range(int(ray.cluster_resources().get("CPU", 0))):
        helper = task.remote(dotzero, arguments)
        helper.future().add_done_callback(partial(finish, helper))

    for row in solver.process.stdout or []:
        print(row, end="", file=sys.__stdout__, flush=True)


def drive_training(trainer: Coordinator, dotzero: str, gpus: float) -> str | None:
    """Hands out the trainer's jobs until it ends. Returns why a shard failed, if one did."""
    task = as_task(play, gpus)
    failures: list[str] = []

    def finish(out: Path, _keep_alive: object, result: Future[bytes]) -> None:
        try:
            deliver(out, result.result())
        except (OSError, ray.exceptions.RayError) as error:
            if not failures and trainer.process.poll() is None:
                failures.append(f"the shard {out.name} failed: {getattr(error, 'cause', error)}")
                trainer.stop()

    models: dict[str, Any] = {}
    for row in trainer.process.stdout or []:
        if not row.startswith('{"dotzero_job_version"'):
            print(row, end="", file=sys.__stdout__, flush=True)
            continue
        job = json.loads(row)
        if job["model"] not in models:
            models = {job["model"]: ray.put(Path(job["model"]).read_bytes())}
        shard = task.remote(dotzero, row, models[job["model"]], "cuda" if gpus else "cpu")
        shard.future().add_done_callback(partial(finish, Path(job["out"]), shard))
    return next(iter(failures), None)


def main() -> None:
    formatter = argparse.RawDescriptionHelpFormatter
    cli = argparse.ArgumentParser(description=__doc__, formatter_class=formatter, allow_abbrev=False)
    cli.add_argument(
        "--address", default="auto", help="of the cluster's head (default: the one started here)"
    )
    cli.add_argument("--dotzero", default="dotzero", help="the program, on every node (default: from PATH)")
    cli.add_argument(
        "--gpus", type=float, nargs="?", const=1, default=0, help="for each shard: 1, or a part of one"
    )
    cli.add_argument("--tables", type=os.path.abspath, help="for solve: a folder that all nodes share")
    cli.add_argument("--threads", help="of the command on this machine")
    args, passed_on = cli.parse_known_args()
    if passed_on[:1] not in (["train"], ["solve"]):
        passed_on.insert(0, "train")
    if args.tables:
        if passed_on[0] != "solve" or "-" in passed_on:
            cli.error("--tables is for solve, with a position or a file that every node can read")
        # The helpers start in other folders.
        passed_on[1:] = [os.path.abspath(word) if os.path.isfile(word) else word for word in passed_on[1:]]
    passed_on += ["--tables", args.tables] if args.tables else ["--external"]
    threads = ["--threads", args.threads] if args.threads else []
    dotzero = os.path.abspath(args.dotzero) if os.sep in args.dotzero else args.dotzero

    # Ray tells of a lost worker on standard output, where that would spoil the rows.
    sys.stdout = sys.stderr
    connect(args.address)
    if ray.cluster_resources().get("GPU", 0) < args.gpus:
        print("The cluster has no GPU yet, so the shards will wait for one.", file=sys.stderr)

    try:
        coordinator = Coordinator([dotzero, *passed_on, *threads])
    except OSError as error:
        raise SystemExit(
            f"error: cannot start {dotzero}; run scripts/install, or name it with --dotzero"
        ) from error

    # It saves its work, and this process ends with it. A closing terminal may send SIGHUP twice.
    for number in SIGNALS:
        end = coordinator.stop if number == signal.SIGHUP else coordinator.interrupt
        signal.signal(number, signal.SIG_IGN if number in IGNORED else lambda *_, end=end: end())

    try:
        failure = None
        if args.tables:
            drive_sweeps(coordinator, dotzero, passed_on[1:])
        elif passed_on[0] == "solve":
            failure = drive_solving(coordinator, dotzero)
        else:
            failure = drive_training(coordinator, dotzero, args.gpus)
    except BaseException:
        coordinator.stop()
        raise
    finally:
        status = coordinator.wait()

    sys.exit(f"error: {failure}" if failure else status)


if __name__ == "__main__":
    main()
