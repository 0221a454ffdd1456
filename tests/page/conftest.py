"""A real browser, with a real server or else the static site.

DOTZERO names the program, SITE a folder that scripts/site built, and SCREENSHOTS a folder for pictures.
"""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright
from user import Host, Server, User

expect.set_options(timeout=60_000)
SITE = os.environ.get("SITE")


def pytest_configure(config):
    config.addinivalue_line("markers", "server_only: it needs `dotzero serve`")
    config.addinivalue_line("markers", "site_only: it needs the static site")
    config.option.markexpr = "not server_only" if SITE else "not site_only"


@pytest.fixture(scope="session")
def launch():
    with sync_playwright() as playwright:
        program = shutil.which("chromium")
        yield lambda *flags: playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", *flags]
        )


@pytest.fixture(scope="session")
def browser(launch):
    return launch()


@pytest.fixture
def dotzero(tmp_path):
    """Starts a command in a scratch folder. Whatever still runs after the test is ended."""
    processes = []

    def start(*arguments):
        command = [os.environ["DOTZERO"], *map(str, arguments)]
        environment = os.environ | {"XDG_DATA_HOME": str(tmp_path / "data")}
        processes.append(
            subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, text=True)
        )
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def serve(dotzero):
    return lambda *sources, port=0: Server(dotzero("serve", "--no-open", "--port", port, *sources))


@pytest.fixture
def server(serve):
    if not SITE:
        yield serve()
        return
    with Host(SITE) as host:
        yield host


@pytest.fixture
def visit(browser):
    """Opens a page. No test may cause a script error, or a request to anywhere else."""
    users = []

    def open_page(server, address="", **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
        users.append(User(context.new_page(), server.url))
        users[-1].page.goto(server.url + address)
        return users[-1]

    yield open_page
    for user in users:
        user.page.context.close()
        assert user.faults == []
