"""browser.py PAGE [PREFIX]: what Chromium shows, wide and light, then narrow and dark.

With PREFIX it saves screenshots.
"""

import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

LOOK = """() => {
    const shown = which => [...document.querySelectorAll(which)].filter(e => e.clientWidth > 100);
    const isLight = colour => colour.match(/\\d+/g)[1] > 128;
    const paper = isLight(getComputedStyle(document.body).backgroundColor);
    const inked = [...document.querySelectorAll('.plot text, .board circle')];
    return {
        plots: shown('.plot svg:has(polyline)').length,
        boards: shown('.board svg').length,
        expected: shown('.board svg:has([stroke-dasharray])').length,
        chosen: shown('.board svg:has([opacity])').length,
        images: document.images.length,
        overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
        paper: paper ? 'light' : 'dark',
        ink_shows: inked.every(e => isLight(getComputedStyle(e).fill) != paper),
    };
}"""


def look(browser, url, width, scheme):
    errors = []
    requests = []

    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)

    print(json.dumps({**page.evaluate(LOOK), "errors": errors, "requests": requests[1:]}))
    for prefix in sys.argv[2:]:
        page.screenshot(path=f"{prefix}-{scheme}.png", full_page=True)


with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
    for width, scheme in [(1280, "light"), (360, "dark")]:
        look(browser, Path(sys.argv[1]).resolve().as_uri(), width, scheme)
