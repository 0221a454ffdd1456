import json
import re

import pytest
from playwright.sync_api import expect
from user import OPENED_CHAIN


def test_estimates_sharpen(server, visit):
    user = visit(server, "#/analyse")
    at_first = user.simulations()
    expect(user(".candidate")).to_have_count(56)
    expect(user(".candidate.best")).to_have_text(re.compile(r"\d+%[+−]?\d\.\d"))
    expect(user(".candidate.proven")).to_have_count(0)

    while user.simulations() <= at_first:
        user.page.wait_for_timeout(50)


@pytest.mark.server_only
def test_a_search_ends_with_its_page(server, visit):
    user = visit(server, "#/analyse")
    user.sees("searching…")

    user.go_to("Games")
    server.wait_for_searches(0)
    user.go_to("Analyse")
    user.sees("searching…")
    server.wait_for_searches(1)
    user.page.close()
    server.wait_for_searches(0)


def test_proven_margins_are_those_of_the_solver(server, visit, dotzero):
    user = visit(server, "#/analyse")
    user.sees("to move")
    user.paste("berlekamp-12")
    user.sees("Solved exactly.")

    solved = json.load(dotzero("solve", "berlekamp-12", "--json").stdout)
    for label in user(".candidate.proven").all():
        margin = int(label.locator(".margin").text_content().replace("−", "-"))
        assert margin == solved["margins"][int(label.get_attribute("data-line"))]
    expect(user(".candidate.best")).to_have_attribute("data-line", "15")


def test_variations_follow_the_arrow_keys_and_survive_a_reload(server, visit):
    user = visit(server, "#/analyse?start=3x3")
    for line in [0, 1, 2]:
        user.draw(line)
    user.sees_drawn([0, 1, 2])

    user.page.keyboard.press("ArrowLeft")
    user.page.keyboard.press("ArrowLeft")
    user.sees_drawn([0])
    for line in [23, 22]:
        user.draw(line)
    user.sees_drawn([0, 22, 23])

    expect(user.page).to_have_url(re.compile(r"\(23,22\)2&at=4$"))
    user.page.reload()
    user.sees_drawn([0, 22, 23])
    expect(user(".variation .move")).to_have_count(2)
    for key, drawn in [("ArrowUp", [0, 1]), ("ArrowRight", [0, 1, 2]), ("ArrowDown", [0, 23])]:
        user.page.keyboard.press(key)
        user.sees_drawn(drawn)

    user.press("Promote")
    expect(user.page).to_have_url(re.compile(r"moves=0,23\(1,2\)22&at=2$"))
    user.press("Delete")
    expect(user.page).to_have_url(re.compile(r"moves=0,1,2&at=1$"))
    user.press("Undo")
    expect(user.page).to_have_url(re.compile(r"moves=0,23\(1,2\)22&at=2$"))


def test_a_look_at_the_game_under_way_keeps_its_variations(server, visit):
    user = visit(server, "#/play?start=3x3&moves=0,1")
    user.sees("Your move")
    user.go_to("Analyse")
    user.sees("Engine")
    user.draw(23)
    user.sees_drawn([0, 1, 23])

    user.go_to("Play")
    user.sees_drawn([0, 1])
    user.go_to("Analyse")
    user.sees_drawn([0, 1, 23])


def test_an_edited_position_can_be_shared_by_its_link(server, visit):
    user = visit(server, "#/analyse?start=2x1&moves=6")
    user.press("Edit position")
    user.sees("Edit the position")
    for line in [6, 0, 2, 3, 5]:
        user.draw(line)
    user.sees_drawn([0, 2, 3, 5])

    user(".owner-switch").click()
    expect(user(".box.side-B")).to_have_count(1)
    user.field("To move").select_option("A")
    user.sees("A to move")
    user.press("Analyse it")
    user.sees("Solved exactly.")

    friend = visit(server)
    friend.sees("Your move")
    friend.paste(user.page.url)
    friend.sees_drawn([0, 2, 3, 5])
    friend.sees("A proven draw")


def test_dropped_files_are_read_as_saved_and_their_names_stay_text(server, visit):
    user = visit(server, "#/analyse?engine=off")
    user.sees("The engine is off")

    user.drop("game.dbl", "2,2\r\n(0, 0) - (1, 0)\r\n(0, 0) - (0, 1)\r\n".encode("utf-16"))
    user.sees_drawn([0, 2])

    rows = [{"width": 2, "height": 2, "moves": [line], "name": "<img src=x>"} for line in (4, 5)]
    user.drop("<b>rows.jsonl", "\n".join(map(json.dumps, rows)).encode())
    user.sees("<b>rows.jsonl", "dialog")
    user.field("Row").select_option(label="2. <img src=x>")
    user.press("Open")
    user.sees_drawn([5])

    user.paste("3x3:0,<img/src=x>")
    user.sees("<img/src=x>", "#notice")
    expect(user("#notice img, dialog img")).to_have_count(0)


def test_the_explanation_is_that_of_the_terminal(server, visit, dotzero):
    user = visit(server, f"#/analyse?{OPENED_CHAIN}")
    analysis = json.load(dotzero("analyse", "4x2:" + OPENED_CHAIN.split("=")[-1], "--json").stdout)
    for statement in analysis["explanation"]["statements"]:
        user.sees(statement["text"])
    user.sees("After double-dealing, B wins by 4.")
    expect(user(".chain.long")).to_have_text("4")
    expect(user(".chain.offered")).to_have_count(1)

    for line in [5, 6, 7]:
        user.draw(line)
    expect(user(".box")).to_have_count(3)
    user.press("A mistake?")
    user.sees("double-deals and passes the move")
    user.press("Play the refutation")
    user.sees("A draw", ".status")


@pytest.mark.server_only
def test_a_stopped_server_is_named_and_the_position_is_kept(serve, visit):
    server = serve()
    user = visit(server, "#/analyse?start=3x3&engine=off")
    user.sees("The engine is off")
    server.process.kill()
    server.process.wait()

    user.draw(4)
    user.sees("dotzero does not answer", "#notice")
    serve(port=server.url.rstrip("/").split(":")[-1])
    user.press("Try again")
    user.sees_drawn([4])
