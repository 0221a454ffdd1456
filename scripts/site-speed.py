#!/usr/bin/env python3
"""Measures the static site in Chromium, beside the native program with its avx2 kernel, on one thread.

scripts/site-speed.py PROGRAM SITE

It needs Playwright. Each rate is the best of several, which are taken in turn with the native ones.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

ROUNDS = 5
SEARCH = {"game": {"start": "5x5", "moves": [1, 33, 6, 55]}, "sims": 10_000}

ASK_ALL = """async ([route, requests]) => {
    const { send } = await import(new URL("transport.js", document.querySelector("script").src));
    for (const request of requests) await send(route, JSON.stringify(request), new AbortController().signal);
}"""


class Files(SimpleHTTPRequestHandler):
    """Notes the size of each file that it sends, as gzip would have it."""

    sent: list[Path] = []

    def copyfile(self, source: Any, outputfile: Any) -> None:
        self.sent.append(Path(source.name))
        super().copyfile(source, outputfile)

    def log_message(self, format: str, *args: Any) -> None:
        pass


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def download(browser: Browser, url: str) -> None:
    page = browser.new_page()
    page.goto(url + "#/play?moves=1,33,6,55,15&side=A&level=8")
    page.get_by_text("Your move", exact=True).wait_for()
    page.close()

    size = sum(len(gzip.compress(file.read_bytes(), 6)) for file in Files.sent)
    print(f"until the strongest level's first reply: {len(Files.sent)} files, {size / 1e6:.2f} MB with gzip")


def new_page(browser: Browser, url: str) -> Page:
    """With nothing kept, and with code that is already optimised."""
    page = browser.new_page()
    page.goto(url + "#/games")
    page.evaluate(ASK_ALL, ["tree", [SEARCH | {"sims": 2000}]])
    return page


def compare(name: str, count: int, times: list[tuple[float, float]]) -> None:
    site, native = (count / min(side) for side in zip(*times, strict=True))
    print(f"{name} a second: {site:,.0f}, and natively {native:,.0f}, which is {site / native:.0%}")


def measure(browser: Browser, url: str, program: str, home: str) -> None:
    def run(*arguments: str) -> list[Any]:
        environment = os.environ | {"DOTZERO_KERNEL": "avx2", "XDG_DATA_HOME": tempfile.mkdtemp(dir=home)}
        command = [program, *arguments, "--threads", "1", "--json"]
        printed = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
        return [json.loads(row) for row in printed.splitlines()]

    def search() -> Any:
        return run("analyse", "5x5:1,33,6,55", "--player", f"mcts:sims={SEARCH['sims']},solve=0")[0]

    # To judge a line, the page solves every line. The best one needs no explanation.
    verdicts = []
    for row in run("solve", "5x5-middle"):
        best = row["margins"].index(row["margin"])
        verdicts.append({"game": {"start": "5x5", "moves": row["moves"]}, "line": best, "every_box": True})

    searches, solves = [], []
    for _ in range(ROUNDS):
        page = new_page(browser, url)
        searches.append((seconds(partial(page.evaluate, ASK_ALL, ["tree", [SEARCH]])), search()["seconds"]))
        solved = seconds(partial(page.evaluate, ASK_ALL, ["verdict", verdicts]))
        solves.append((solved, seconds(partial(run, "solve", "5x5-middle"))))
        page.close()

    compare("evaluations in a search", search()["evaluations"], searches)
    compare("positions of 5x5-middle", len(verdicts), solves)


def main() -> None:
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    _, program, site = sys.argv

    host = ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=site))
    threading.Thread(target=host.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{host.server_port}/"

    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as home:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        download(browser, url)
        measure(browser, url, program, home)


if __name__ == "__main__":
    main()
