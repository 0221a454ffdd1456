"""Many games, the opening explorer, a review as a file, Little Golem's notation, and the lessons."""

import json
import re

import pytest
from playwright.sync_api import expect
from user import GREEDY_GAME, User

MOVES = json.loads(f"[{GREEDY_GAME.split('=')[-1]}]")
MARKUP = "</script><img src=x>"
ARCHIVE = '[Size "3"]\n[Yellow "Ada"]\n[Red "Bob"]\n\n;b[haa];r[vaa];b[resign]\n'


def row(first, moves):
    return json.dumps({"width": 4, "height": 2, "first": first, "second": "Ada", "moves": moves}) + "\n"


def cells(user, card):
    return user(f".card[aria-label='{card}'] tr:has(td)")


def test_several_files_are_summed_up_practised_and_explored(server, visit, tmp_path):
    (tmp_path / "club.jsonl").write_text(row(MARKUP, MOVES) + row("Cy", [3, 2, 1, 0, *MOVES[4:]]))
    (tmp_path / "archive.txt").write_text(ARCHIVE)

    user = visit(server, "#/games")
    for _ in range(2):
        user.press("Add games")
        user.field("Or files").set_input_files([tmp_path / "club.jsonl", tmp_path / "archive.txt"])
        expect(user("dialog")).to_be_hidden()
    user.page.reload()

    expect(cells(user, "By side")).to_have_text(["3x3A1001", "4x2B2020"])
    expect(user.field("Player")).to_have_value("Ada")
    expect(cells(user, "Games").first).to_contain_text(MARKUP)

    user.press("took all where double-dealing was better")
    user.sees("14. g4 lets the win slip")
    user.sees("Ada", ".score")
    user.go_to("Games")
    user.page.get_by_role("button", name=re.compile(r"Practise \d+ mistakes")).click()
    user.sees("Your mistakes: 1 of")

    # Both games began with a mirror of the same line.
    user.page.goto(server.url + "#/analyse?start=4x2&engine=off")
    expect(cells(user, "Openings").first).to_have_text(re.compile(r"b5 ×4.*2\+0 =2 −0"))
    user(".explorer button").first.click()
    expect(cells(user, "Openings").first).to_have_text(re.compile(r"d5.*2\+0 =2 −0"))


@pytest.mark.server_only
def test_the_explorer_has_the_book_and_what_the_terminal_analysed(server, visit, dotzero):
    dotzero("analyse", "5x5").communicate()
    user = visit(server, "#/analyse?engine=off")

    # But for mirrors, 5x5 has nine first lines.
    expect(cells(user, "Openings")).to_have_count(9)
    expect(cells(user, "Openings").first).to_have_text(re.compile(r"×\d[+−]?0\.\d\d\d+%"))


def test_a_review_that_is_saved_replays_with_no_server(server, visit, dotzero, browser, tmp_path):
    (tmp_path / "game.jsonl").write_text(row(MARKUP, MOVES))
    dotzero("review", "game.jsonl", "--html", "typed.html").communicate()

    user = visit(server, "#/review")
    user.sees("Review a game")
    user.drop("game.jsonl", row(MARKUP, MOVES).encode())
    user.download("Save as a page").save_as(tmp_path / "pressed.html")

    for name in ["typed.html", "pressed.html"]:
        friend = User(browser.new_page(), (tmp_path / name).as_uri())
        friend.page.goto((tmp_path / name).as_uri())
        friend.sees(MARKUP, ".score")
        expect(friend(".turning-point").last).to_be_visible()

        friend(".mistakes button").filter(has_text="16. d2-d3").click()
        friend.sees_drawn(MOVES[:16])
        expect(friend(".box.side-B")).to_have_count(3)
        friend.press("Explain")
        friend.sees("After e2-e3, B wins by 4.")
        friend.press("Play the refutation")
        friend.sees("A draw", ".status")

        assert friend.faults == []
        friend.page.close()


def test_a_game_from_little_golem_is_answered_in_its_names(server, visit):
    user = visit(server, "#/analyse")
    user.sees("to move")
    user.paste("2x1: 1.b1 2.a2 3.b3 4.c2d1")
    expect(user(".move")).to_have_text(["1b1", "2a2", "3b3", "4c2", "4d1"])
    expect(user(".statements")).not_to_contain_text(re.compile(r"\d-\w"))

    user.field("Notation").select_option("dots")
    expect(user(".move").last).to_have_text("5b1-c1")


def test_a_newcomer_gets_through_every_lesson(server, visit):
    user = visit(server)
    user.page.get_by_text("See the rules and lessons.").click()
    user.draw(1)
    user.sees("is not it")

    lessons = user.ask("setup", None)["lessons"]
    user.press("Try again")
    for exercise in [exercise for lesson in lessons for exercise in lesson["exercises"]]:
        user.sees(exercise["task"])
        user.draw(exercise["answers"][-1])
        user.sees(exercise["why"])
        user.press("Next")
    user.sees("Your move")
