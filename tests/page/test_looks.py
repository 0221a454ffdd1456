"""Every screen, wide and light, and narrow and dark."""

import os

import pytest
from playwright.sync_api import expect
from user import TINY_RUN

MOVES = "1,33,6,55,15,3,20,54,53,10,57,34,42,35,49,8,39,13,43,41,56,5,30,23,19,31,48,37,59,7,12,2,22,4,9,14"
TO_THE_END = ",25,36,47,51,16,26,21,32,38,44,50,45,40,46,58,52,0,11,17,18,24,29,28,27"

# Each with what shows that it is ready.
SCREENS = {
    "play": (f"play?moves={MOVES}&side=A", ".status:text('Your move')"),
    "learn": ("learn?lesson=4", ".task"),
    "opening": ("analyse?moves=1,33,6,55(15,3)20,54,53,10", ".candidate >> nth=40"),
    "analyse": (f"analyse?moves={MOVES}&at=30", "text=Solved exactly."),
    "largest": ("analyse?start=20x20&moves=400,420,421,380", ".candidate.best"),
    "edit": (f"edit?moves={MOVES}", ".owner-switch >> nth=0"),
    "review": (f"review?moves={MOVES}{TO_THE_END}", ".value-graph"),
    "practise": ("practise?number=12", ".task"),
    "tree": ("tree?start=3x3&moves=0,1,2,4,6,10,11,12,13,18,19", ".below .below .node >> nth=0"),
    "games": ("games", "text=Add games"),
    "runs": ("runs", ".chart svg >> nth=0"),
}
ONLY_SERVED = [pytest.param("runs", marks=pytest.mark.server_only)]


@pytest.mark.parametrize("screen", [screen for screen in SCREENS if screen != "runs"] + ONLY_SERVED)
def test_it_fits_the_window_and_follows_the_theme(screen, server, serve, visit, dotzero):
    if screen == "runs":
        for generations, run in enumerate(["first", "second"], 3):
            dotzero("train", "--run", run, "--generations", generations, *TINY_RUN).communicate()
        server = serve("first", "second")

    address, ready = SCREENS[screen]
    user = visit(server, f"#/{address}")
    expect(user(ready)).to_be_visible()

    for width, theme, paper in [(1280, "light", "rgb(246, 245, 241)"), (360, "dark", "rgb(21, 24, 28)")]:
        user.page.set_viewport_size({"width": width, "height": 800})
        user.page.emulate_media(color_scheme=theme)
        expect(user("html")).to_have_css("background-color", paper)

        if folder := os.environ.get("SCREENSHOTS"):
            user.page.screenshot(path=f"{folder}/{screen}-{theme}.png", full_page=True)
        assert user.page.evaluate("document.documentElement.scrollWidth") <= width
