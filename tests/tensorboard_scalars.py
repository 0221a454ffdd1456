"""Runs commands while TensorBoard watches a folder. Then prints {tag: [[step, value]]} for one run."""

import json
import subprocess
import sys
import time
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from tensorboard import program

logdir, run, *commands = sys.argv[1:]
board = program.TensorBoard()
board.configure(logdir=logdir, host="127.0.0.1", port=0, load_fast="false", reload_interval=1)
address = board.launch()


def get(route, **query):
    return json.load(
        build_opener(ProxyHandler({})).open(f"{address}data/plugin/scalars/{route}?{urlencode(query)}")
    )


def served():
    tags = get("tags").get(run, [])
    return {tag: [point[1:] for point in get("scalars", run=run, tag=tag)] for tag in tags}


for command in commands:
    printed = subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout
    last = [row for row in map(json.loads, printed.splitlines()) if "generation" in row][-1]

    deadline = time.monotonic() + 60
    while [last["generation"], last["rows"]] not in served().get("totals/rows", []):
        assert time.monotonic() < deadline, f"TensorBoard shows nothing new after {command}"
        time.sleep(0.1)

print(json.dumps(served()))
