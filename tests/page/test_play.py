import re

import pytest
from playwright.sync_api import expect
from user import OPENED_CHAIN


def test_a_whole_game_on_a_swedish_board_ends_in_a_review(server, visit):
    user = visit(server)
    user.field("Level, and Elo above the first").select_option("8")
    user.field("Width").fill("3")
    user.field("Height").fill("2")
    user.field("Border").select_option(label="Swedish")
    user.field("You move").select_option("B")
    user.press("New game")
    expect(user(".target")).to_have_count(17)

    while True:
        expect(user(".status")).to_have_text(re.compile("Your move|You win|You lose|A draw"))
        if user(".status").inner_text() != "Your move":
            break
        line = int(user(".target.open").first.get_attribute("data-line"))
        user.draw(line)
        expect(user(".board")).to_have_attribute("data-drawn", re.compile(rf"\b{line}\b"))

    # The first player wins this board, so full strength does.
    user.sees("You lose")
    expect(user(".box")).to_have_count(6)
    user.press("Review the game")
    expect(user(".value-graph")).to_be_visible()


def test_one_click_takes_a_chain_and_undo_gives_it_back(server, visit):
    user = visit(server, f"#/play?{OPENED_CHAIN}&side=B&level=1")
    user.sees("Your move")
    before = user.drawn()

    user(".take circle").click()
    expect(user(".box.side-B")).to_have_count(4)
    user.press("Undo")
    user.sees_drawn(before)

    user.press("Double-deal")
    expect(user(".box.side-A")).to_have_count(2)
    user.press("Take 4 boxes")
    user.sees("You win, 6 to 2")


def test_taking_all_goes_on_through_a_junction(server, visit):
    user = visit(server, "#/play?start=3x3-swedish&moves=15,11,7,9")
    user.press("Take 9 boxes")
    user.sees("You win, 9 to 0")


def test_a_hint_finds_the_sacrifice(server, visit):
    user = visit(server, "#/play?start=3x3&moves=0,1,2,4,6,10,11,12,13,18,19&side=B")
    user.sees("Your move")
    user.press("Hint")
    expect(user(".mark.hint")).to_have_attribute("data-line", "7")


def test_the_keyboard_alone_draws_a_line(server, visit):
    user = visit(server, "#/play?start=2x2&level=1")
    user.sees("Your move")
    while not user.page.evaluate("document.activeElement.matches('.board svg')"):
        user.page.keyboard.press("Tab")

    for key in ["ArrowRight", "ArrowDown", "ArrowDown"]:
        user.page.keyboard.press(key)
    user.sees("b2-c2, free", ".unseen")
    user.page.keyboard.press("Enter")
    expect(user.page).to_have_url(re.compile(r"moves=6,\d+&"))


@pytest.mark.server_only
def test_a_line_shows_before_the_server_answers(server, visit):
    user = visit(server, "#/play?start=20x20&level=8")
    user.sees("Your move")

    user.page.route("**/api/**", lambda route: None)
    user.draw(420)
    expect(user(".drawn.side-A")).to_have_count(1)
    assert user.drawn() == []


def test_back_and_forward_keep_a_game_whose_chain_is_being_taken(server, visit):
    user = visit(server, "#/analyse?start=2x2&engine=off")
    user.sees("The engine is off")
    user.page.goto(f"{server.url}#/play?{OPENED_CHAIN}&side=A&level=1")
    expect(user(".box")).not_to_have_count(0)

    user.page.go_back()
    user.sees("The engine is off")
    user.page.go_forward()
    user.sees("Your move")
    expect(user(".box.side-B")).to_have_count(4)


def test_the_game_and_its_chains_outlast_a_reload_elsewhere(server, visit):
    user = visit(server, f"#/play?{OPENED_CHAIN}&side=B")
    user.sees("Your move")
    before = user.drawn()
    user.field("Show chains").check()

    user.go_to("Games")
    user.page.reload()
    user.go_to("Play")
    user.sees_drawn(before)
    expect(user(".chain.long")).to_have_count(1)


def test_a_finished_game_stays_that_of_its_level(server, visit):
    user = visit(server, "#/play?start=1x1&moves=0,1,2&side=B&level=1")
    user.draw(3)
    user.sees("You win")
    user.field("Level, and Elo above the first").select_option("8")

    user.sees("Beginner", ".score")
    user.press("New game")
    user.sees("Full strength", ".score")


def test_undo_stops_where_the_game_began_and_the_engines_line_is_announced(server, visit):
    user = visit(server, "#/play?start=3x3&moves=0,1,2,23&level=1")
    user.draw(21)
    expect(user(".unseen")).to_have_text(re.compile(r"Beginner drew \w\d-\w\d\. You have 0 to 0\."))

    user.page.reload()
    user.sees("Your move")
    user.press("Undo")
    user.sees_drawn([0, 1, 2, 23])
    expect(user.page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_phone_on_its_side_has_the_board_and_its_buttons_in_view(server, visit):
    user = visit(server, f"#/play?{OPENED_CHAIN}&side=B", viewport={"width": 667, "height": 375})
    for part in [".board > svg", "text=Double-deal >> nth=0", "text=Hint"]:
        expect(user(part)).to_be_in_viewport(ratio=1)
    assert user.page.evaluate("document.documentElement.scrollWidth") <= 667
