"""What a person does on the page, and sees there."""

import json
import re
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, Request, build_opener

from playwright.sync_api import expect

# Two chains of four. A has opened one, and B wins only by double-dealing.
OPENED_CHAIN = "start=4x2&moves=0,1,2,3,9,10,11,12,18,19,20,21,4"
# The same, to its end. B takes all four boxes, which is move 16, and only draws.
GREEDY_GAME = OPENED_CHAIN + ",5,6,7,8,13,14,15,16,17"

TINY_RUN = [
    *("--board", "3x3", "--threads", 1, "--seed", 1, "--set", "network.width=8", "--set", "network.layers=1"),
    *("--set", "selfplay.games=200", "--set", "evaluate.games=20", "--set", "evaluate.positions=40"),
]


class Server:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()

    def searches(self):
        request = Request(self.url + "api/searches", method="POST")
        return json.load(build_opener(ProxyHandler({})).open(request))

    def wait_for_searches(self, count):
        # Far less than the minute after which an analysis ends by itself.
        deadline = time.monotonic() + 20
        while self.searches() != count:
            assert time.monotonic() < deadline
            time.sleep(0.02)


class Files(SimpleHTTPRequestHandler):
    FOLDER = "/club/dots%20and%20boxes/"

    def do_GET(self):
        if not self.path.startswith(self.FOLDER):
            return self.send_error(404)
        self.path = self.path.removeprefix(self.FOLDER[:-1])
        super().do_GET()

    def log_message(self, *_):
        pass


class Host(ThreadingHTTPServer):
    """The plainest web host, with the site under a path."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(Files, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}{Files.FOLDER}"
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def server_close(self):
        self.shutdown()
        super().server_close()


class User:
    def __init__(self, page, home):
        self.page = page
        self.faults = []

        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("request", lambda request: self.check_request(request.url, home))

    def check_request(self, url, home):
        if home not in url and not url.startswith("blob:"):
            self.faults.append(url)

    def ask(self, route, request):
        """As the page's own code does."""
        send = """async ([route, request]) => {
            const { send } = await import(new URL("transport.js", document.querySelector("script").src));
            return send(route, JSON.stringify(request), new AbortController().signal);
        }"""
        return self.page.evaluate(send, [route, request])

    def __call__(self, selector):
        return self.page.locator(selector)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def go_to(self, screen):
        self.page.get_by_role("link", name=screen, exact=True).click()

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_text(name, exact=True).click()
        return download.value

    def draw(self, line):
        self(f".target.open[data-line='{line}'] polygon").click()

    def drawn(self):
        return [int(line) for line in re.findall(r"\d+", self(".board").get_attribute("data-drawn") or "")]

    def simulations(self):
        self.sees("searching…")
        return int(re.search(r"([\d,]+) simulation", self("main").inner_text())[1].replace(",", ""))

    def sees(self, text, where="main"):
        expect(self(where)).to_contain_text(text)

    def sees_drawn(self, lines):
        expect(self(".board")).to_have_attribute("data-drawn", ",".join(map(str, sorted(lines))))

    def paste(self, text):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("Control+V")

    def drop(self, name, content):
        make = """([name, bytes]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], name));
            return transfer;
        }"""
        transfer = self.page.evaluate_handle(make, [name, list(content)])
        self("main").dispatch_event("drop", {"dataTransfer": transfer})
