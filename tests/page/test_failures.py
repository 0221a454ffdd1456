"""When a request is refused or dropped, the page says why, looks busy no longer, and can try again."""

import pytest
from playwright.sync_api import expect
from user import GREEDY_GAME

# A route, a screen that asks it, a button to press there, and what its answer shows.
REQUESTS = [
    ("turn", "play?start=2x2&side=B", None, ".status:text('Your move')"),
    ("hint", "play?start=2x2", "Hint", ".mark.hint"),
    ("tree", "tree?start=2x2", None, ".main-line >> nth=0"),
    ("analyse", "analyse?start=2x2", None, "text=Solved exactly."),
    ("review", f"review?{GREEDY_GAME}", None, ".value-graph"),
]


@pytest.mark.parametrize(("route", "address", "button", "answer"), REQUESTS)
@pytest.mark.server_only
def test_it_can_be_tried_again(server, visit, route, address, button, answer):
    user = visit(server, "#/runs")
    failures = [lambda request: request.fulfill(status=429, body="too busy"), lambda request: request.abort()]
    user.page.route(f"**/api/{route}", lambda request: failures.pop(0)(request), times=2)

    user.page.goto(f"{server.url}#/{address}")
    if button:
        user.sees("Your move")
        user.press(button)

    for cause in ["too busy", "does not answer"]:
        user.sees(cause, "#notice")
        expect(user("main")).not_to_contain_text("…")
        user.press("Try again")

    expect(user(answer)).to_be_visible()
    expect(user("#notice")).to_be_empty()


def test_the_strip_about_a_wrong_paste_goes_with_the_next_move(server, visit):
    user = visit(server, "#/play?start=2x2")
    user.sees("Your move")
    user.paste("nonsense")
    user.sees("That did not work", "#notice")

    user.draw(0)
    expect(user("#notice")).to_be_empty()


@pytest.mark.server_only
def test_the_answer_to_an_earlier_request_leaves_that_strip(server, visit):
    user = visit(server, "#/play?start=2x2")
    user.sees("Your move")
    held = []
    user.page.route("**/api/hint", lambda route: held.append(route))
    user.press("Hint")

    user.paste("nonsense")
    user.sees("That did not work", "#notice")
    held[0].continue_()
    expect(user(".mark.hint")).to_have_count(1)
    assert "That did not work" in user("#notice").inner_text()
