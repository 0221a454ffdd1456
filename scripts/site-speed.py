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
# So early in a game, each simulation ends in an evaluation.
SIMS = 10_000
SEARCH = {"game": {"start": "5x5", "moves": [1, 33, 6, 55]}, "sims": SIMS}

ASK = """async ([route, request]) => {
    const { send } = await import(new URL("transport.js", document.querySelector("script").src));
    await send(route, request, new AbortController().signal);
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


def ask(page: Page, route: str, request: object) -> float:
    return seconds(partial(page.evaluate, ASK, [route, json.dumps(request)]))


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
        return run("analyse", "5x5:1,33,6,55", "--player", f"mcts:sims={SIMS},solve=0")[0]

    games = [{"start": "5x5", "moves": row["moves"]} for row in run("solve", "5x5-middle")]
    others = [{"start": "5x5", "moves": row["moves"]} for row in run("solve", "5x5-late")]
    searches, solves = [], []

    for _ in range(ROUNDS):
        # A new page has kept nothing. A browser optimises only code that has run, so other work goes first.
        page = browser.new_page()
        page.goto(url + "#/games")
        ask(page, "tree", SEARCH | {"sims": 1000})
        ask(page, "margins", others)

        searches.append((ask(page, "tree", SEARCH), search()["seconds"]))
        solves.append((ask(page, "margins", games), seconds(partial(run, "solve", "5x5-middle"))))
        page.close()

    compare("evaluations in a search", SIMS, searches)
    compare("positions of 5x5-middle", len(games), solves)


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
