"""The main screens in Firefox. Playwright drives only a build of its own, so this speaks Marionette."""

import json
import shutil
import socket
import subprocess
import time

import pytest
from user import GREEDY_GAME, OPENED_CHAIN


def wait_for(find, what):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline, what
        time.sleep(0.05)
    return found


def id_of(element):
    return next(iter(element.values()))


class Fox:
    def __init__(self, port):
        self.stream = socket.create_connection(("127.0.0.1", port)).makefile("rwb")
        self.receive()
        self.send("NewSession")

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters])
        self.stream.write(f"{len(message)}:{message}".encode())
        self.stream.flush()

        *_, error, result = self.receive()
        assert error is None
        return result

    def open(self, url):
        self.send("Navigate", url=url)

    def find(self, value, using="css selector"):
        element, *_ = wait_for(lambda: self.send("FindElements", using=using, value=value), value)
        return element

    def sees(self, text):
        self.find(f'//main[contains(., "{text}")]', "xpath")

    def press(self, name):
        self.send("ElementClick", id=id_of(self.find(f'//button[.="{name}"]', "xpath")))

    def draw(self, line):
        target = self.find(f".target.open[data-line='{line}'] polygon")
        move = {"type": "pointerMove", "origin": target, "x": 0, "y": 0}
        click = [{"type": kind, "button": 0} for kind in ["pointerDown", "pointerUp"]]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": [move, *click]}])


@pytest.fixture
def fox(tmp_path):
    profile = tmp_path / "profile"
    profile.mkdir()
    # It is to ask nothing of any other machine.
    settings = {"marionette.port": 0, "network.dns.disabled": "true", "network.proxy.type": 0}
    (profile / "user.js").write_text(
        "".join(f'user_pref("{key}", {value});' for key, value in settings.items())
    )
    port = profile / "MarionetteActivePort"

    program = shutil.which("firefox") or shutil.which("firefox-esr")
    with subprocess.Popen([program, "--marionette", "--headless", "--profile", profile]) as process:
        try:
            yield Fox(int(wait_for(lambda: port.exists() and port.read_text(), "Firefox")))
        finally:
            process.kill()


def test_the_main_screens(fox, server, dotzero, tmp_path):
    fox.open(f"{server.url}#/play?{OPENED_CHAIN}&side=B&level=1")
    fox.press("Double-deal")
    fox.press("Take 4 boxes")
    fox.sees("You win, 6 to 2")

    fox.open(f"{server.url}#/analyse?{OPENED_CHAIN}")
    fox.sees("Solved exactly.")
    fox.sees("After double-dealing, B wins by 4.")

    fox.open(f"{server.url}#/review?{GREEDY_GAME}&at=16")
    fox.press("Try again")
    fox.draw(8)
    fox.sees("e2-e3 is right")

    for address, line in [("practise?set=Berlekamp&number=3", 7), ("learn", 3)]:
        fox.open(f"{server.url}#/{address}")
        fox.sees("to move and win" if line == 7 else "You are B")
        fox.draw(line)
        fox.sees("is right")

    fox.open(f"{server.url}#/tree?{OPENED_CHAIN}")
    fox.find(".main-line")

    game = tmp_path / "game.txt"
    game.write_text("4x2:" + GREEDY_GAME.split("=")[-1])
    fox.open(f"{server.url}#/games")
    fox.press("Add games")
    fox.send("ElementSendKeys", id=id_of(fox.find("input[type=file]")), text=str(game))
    fox.sees("Proven mistakes")

    dotzero("review", game, "--html", "game.html").communicate()
    fox.open((tmp_path / "game.html").as_uri())
    fox.press("Explain")
    fox.sees("After e2-e3, B wins by 4.")
