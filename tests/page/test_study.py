"""Review, practise, the tree and runs."""

import json
import re
import subprocess
from pathlib import Path

from playwright.sync_api import expect
from user import GREEDY_GAME, TINY_RUN


def test_a_review_shows_the_turning_point_which_is_tried_again_and_practised(server, visit):
    user = visit(server, f"#/review?{GREEDY_GAME}&side=B")
    expect(user(".turning-point").last).to_be_visible()
    user(".mistakes button").filter(has_text="16. d2-d3 lets the win slip").click()

    user.press("Try again")
    user.sees("B to move and win.")
    user.draw(7)
    user.sees("is not it")
    user.press("Try again")
    user.draw(8)
    user.sees("e2-e3 is right")

    user.press("Explain")
    user.sees("After d2-d3, it is a draw. After e2-e3, B wins by 4.")

    user.go_to("Practise")
    user(".sets button").filter(has_text="Your mistakes").click()
    user.sees("Your mistakes: 1 of")
    user.field("Go to puzzle").fill(user.field("Go to puzzle").get_attribute("max"))
    user.field("Go to puzzle").press("Enter")
    expect(user(".box.side-B")).to_have_count(2)
    user.draw(8)
    user.sees("is right")


def test_a_wrong_try_is_refuted_and_progress_is_kept(server, visit):
    user = visit(server, "#/practise?set=Berlekamp&number=3")
    user.sees("B to move and win.")
    user.draw(3)
    user.sees("is not it")
    user.sees("A wins by", ".status")

    user.press("Try again")
    user.draw(7)
    user.sees("a3-b3 is right")
    user.page.reload()
    user.sees("1 of 13", ".sets")

    user(".sets button").filter(has_text="Very hard").click()
    user.sees("Very hard: 1 of")
    user.press("Show answer")
    answer = user(".mark.right").first.get_attribute("data-line")
    user.press("Try again")
    user.draw(answer)
    user.sees("is right")
    expect(user(".sets button").filter(has_text="Very hard")).to_contain_text("0 of")


def test_progress_that_a_release_stored_is_all_there(server, visit):
    stored = json.loads((Path(__file__).parents[1] / "fixtures/features-3/local-storage.json").read_text())
    user = visit(server)
    user.page.evaluate("stored => Object.assign(localStorage, stored)", stored)
    user.page.goto(server.url)

    expect(user.field("Level, and Elo above the first")).to_have_value("6")
    expect(user("html")).to_have_attribute("data-theme", "dark")

    user.go_to("Practise")
    user.sees("1 of 13", ".sets")
    user.sees("Your mistakes: 1 of 5")
    user.field("Go to puzzle").fill("5")
    user.field("Go to puzzle").press("Enter")
    user.sees("5 of 5, solved before")
    user.sees("B to move and win.")
    user.draw(8)
    user.sees("e2-e3 is right")


def test_the_tree_folds_and_graphviz_takes_its_download(server, visit):
    user = visit(server, "#/tree?start=3x3&moves=0,1,2,4,6,10,11,12,13,18,19")
    best = user("summary.node").first
    expect(best).to_have_text(re.compile(r"Ba3-b3.*\+0\.\d\d\d+\d\.\d{3}\d\.\d{3}"))
    expect(best.locator(".thumbnail")).to_be_visible()

    reply = user(".below summary.node").first
    expect(reply).to_be_visible()
    best.click()
    expect(reply).to_be_hidden()
    expect(user(".box.side-A")).to_have_count(2)

    with user.page.expect_download() as download:
        user.page.get_by_role("link", name="Download as dot").click()
    assert "V: " in subprocess.check_output(["dot", "-Tsvg", download.value.path()], text=True)


def test_runs_grow_side_by_side_and_any_generation_plays(serve, visit, dotzero):
    for run in ["first", "<i>second"]:
        dotzero("train", "--run", run, "--generations", 2, *TINY_RUN).communicate()

    user = visit(serve("first", "<i>second"))
    rating = user(".chart").filter(has_text="Rating").locator('polyline[stroke-width="2"]')
    expect(rating).to_have_count(2)
    user.sees("<i>second")

    dotzero("train", "--run", "first", "--generations", 4)
    expect(rating.first).to_have_attribute("points", re.compile(r"^\S+( \S+){3} ?$"))

    user.field("Generation").first.select_option("1")
    user.page.get_by_role("button", name="Play against it").first.click()
    user.sees("Generation 1", ".score")
    user.draw(0)
    expect(user.page).to_have_url(re.compile(r"start=3x3&moves=0,\d+&"))
