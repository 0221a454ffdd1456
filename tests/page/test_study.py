"""Review, practise, the tree and runs."""

import json
import re
import subprocess
from pathlib import Path

import pytest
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
    expect(user.page.get_by_role("button", name="Try again")).to_be_visible()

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

    user.page.get_by_text("Why not?").click()
    user.press("Try again")
    user.draw(7)
    user.sees("a3-b3 is right")
    user.sees("✓ Solved")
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
    user.sees("5 of 5✓ Solved")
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
    expect(best).to_have_class("node main-line")
    best.click()
    expect(reply).to_be_hidden()
    expect(user(".box.side-A")).to_have_count(2)

    user.go_to("Games")
    user.go_to("Tree")
    expect(best).to_be_visible()
    expect(reply).to_be_hidden()


def test_the_dot_file_is_the_tree_as_it_is_shown(server, visit):
    user = visit(server, "#/tree")
    expect(user(".below .below summary.node").first).to_be_visible()
    user(".outline > details > summary").nth(1).click()
    expect(user(".outline > details").nth(1).locator(".below")).to_be_visible()

    drawn = subprocess.check_output(["dot", "-Tsvg", user.download("Download as dot").path()], text=True)
    shown = [node.locator("> span").nth(2).inner_text() for node in user("summary.node:visible").all()]
    assert sorted(re.findall(r"V: [^<]*</text>\s*<text[^>]*>N: (\d+)", drawn)) == sorted(shown)


@pytest.mark.server_only
def test_a_puzzle_from_a_review_asks_for_what_its_answers_do(serve, visit, dotzero):
    # A wins either way, and gives up two boxes for nothing.
    dotzero("review", "3x2:2,4,6,7,8,13,14,15,16,10,11,12,9,1", "--puzzles", "own.jsonl").communicate()
    user = visit(serve("own.jsonl"), "#/practise?set=own.jsonl&number=999")
    user.sees("A to move, and get the most boxes.")
    user.draw(5)
    user.sees("is right")


def test_a_games_own_mistakes_open_and_a_deleted_one_comes_back(server, visit):
    user = visit(server, f"#/review?{GREEDY_GAME}", viewport={"width": 360, "height": 560})
    user.press("Practise B's mistakes")
    expect(user(".target")).to_have_count(22)

    user.page.goto(server.url + "#/review?start=3x2&moves=3,4,5,6,10,11,13,15,16,0")
    user.press("Practise B's mistakes")
    user.sees("Your mistakes:")
    expect(user(".target")).to_have_count(17)
    user(".target.open polygon").first.click()
    expect(user(".verdict")).to_be_in_viewport()

    heading = user("h2").first.inner_text()
    user.press("Delete")
    expect(user("h2").first).not_to_have_text(heading)
    user.press("Undo")
    expect(user("h2").first).to_have_text(heading)


@pytest.mark.server_only
def test_runs_are_compared_like_with_like_and_one_that_cannot_be_read_says_why(
    serve, visit, dotzero, tmp_path
):
    dotzero("train", "--run", "first", "--generations", 1, *TINY_RUN).communicate()
    dotzero(
        "train", "--run", "second", "--from", "first", "--generations", 1, *TINY_RUN[2:], "--board", "2x3"
    ).communicate()
    dotzero("train", "--run", "second", "--generations", 2, "--set", "fit.rate=0.001").communicate()

    user = visit(serve("first", "second"))
    expect(user(".detail > h2")).to_have_text(["On 2x3", "On 3x3"])
    for fact in ["processor minutes", "from a model", "network.width=8", "to 0.001 at generation 2"]:
        expect(user(".run").last).to_contain_text(fact)

    (tmp_path / "first/metrics.jsonl").write_text("damaged\n")
    expect(user(".run").first).to_contain_text("This run cannot be read")
    expect(user(".detail > h2")).to_have_text(["On 2x3"])

    user.page.route("**/api/runs", lambda route: route.abort(), times=1)
    user.sees("does not answer")
    expect(user("main")).not_to_contain_text("does not answer")


@pytest.mark.server_only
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
