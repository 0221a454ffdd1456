"""What only the static site does."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from user import GREEDY_GAME, OPENED_CHAIN, Host, User

pytestmark = pytest.mark.site_only
SCRIPT = Path(__file__).parents[2] / "scripts/site"
# Its table has 210 MB.
HARD = "#/analyse?moves=23,28,56,30,49,18,9,58,50,38,5,27,24,40,14"


def wait_until_kept(user):
    user.sees("to move")
    user.page.evaluate("navigator.serviceWorker.ready.then(() => null)")
    wait_for(user, "navigator.serviceWorker.controller !== null")


def wait_for(user, condition):
    for _ in range(1200):
        if user.page.evaluate(f"async () => {condition}"):
            return
        user.page.wait_for_timeout(50)
    pytest.fail(condition)


def seeded_game(user, start, level):
    game = {"start": start, "moves": []}
    while user.ask("view", game)["mover"]:
        game["moves"] += user.ask(
            "turn", {"game": game, "opponent": {"level": level}, "seed": len(game["moves"])}
        )
    return game["moves"]


def test_the_network_and_seeded_games_are_those_of_the_native_engine(server, serve, visit):
    here, native = visit(server, "#/games"), visit(serve(), "#/games")

    # A tree has the priors and values of hundreds of positions, with all their digits.
    for start, moves, sims in [("5x5", [1, 33, 6, 55], 400), ("3x2-swedish", [], 50), ("9x8", [7, 90], 60)]:
        request = {"game": {"start": start, "moves": moves}, "sims": sims}
        assert here.ask("tree", request) == native.ask("tree", request)

    for start, level in [("5x5", 7), ("6x4", 3), ("3x3", 8)]:
        assert seeded_game(here, start, level) == seeded_game(native, start, level)


def test_a_search_is_stopped_in_its_worker_and_its_analysis_outlasts_a_reload(server, visit):
    user = visit(server, "#/analyse?start=6x6&moves=0")
    while (reached := user.simulations()) < 1500:
        user.page.wait_for_timeout(50)
    workers = user.page.workers

    # The opponent has the same worker, and the analysis would go on for a minute.
    user.page.goto(server.url + "#/play?start=2x2&side=B&level=1")
    user.sees("Your move")
    assert set(workers) <= set(user.page.workers)

    user.page.reload()
    user.page.goto(server.url + "#/analyse?start=6x6&moves=5")
    assert user.simulations() >= reached


def test_a_reload_in_the_middle_of_a_search_loses_only_its_last_seconds(server, visit):
    user = visit(server, "#/analyse?start=6x6")
    user.sees("searching…")
    # It is kept every five seconds.
    user.page.wait_for_timeout(3000)
    reached = user.simulations()
    user.page.wait_for_timeout(5000)

    user.page.reload()
    assert user.simulations() >= reached


def test_it_works_offline_after_the_first_visit(server, visit):
    user = visit(server, "#/analyse?engine=off")
    wait_until_kept(user)
    server.server_close()
    user.page.context.new_cdp_session(user.page).send("Network.clearBrowserCache")

    user.page.goto(f"{server.url}index.html#/play?{OPENED_CHAIN}&side=A&level=8")
    user.sees("Your move")
    expect(user.page.get_by_role("link", name="Runs")).to_have_count(0)

    user.page.goto(f"{server.url}#/review?{GREEDY_GAME}")
    assert '"variations"' in user.download("Save as a page").path().read_text()


def test_a_new_build_replaces_the_old_and_the_users_progress_stays(visit, tmp_path):
    site = shutil.copytree(os.environ["SITE"], tmp_path / "site")
    [old] = site.glob("build-*")
    for name in ["CNAME", "build-release/model.int8", "build-1/model.int8"]:
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).touch()
    newer = tmp_path / "newer"
    newer.write_text(f'#!/bin/sh\n"{os.environ["DOTZERO"]}" "$@" && echo "<p>Newer</p>" >>"$2/index.html"\n')
    newer.chmod(0o755)

    with Host(site) as host:
        user = visit(host, "#/practise?set=Berlekamp&number=3")
        wait_until_kept(user)
        user.draw(7)
        user.sees("✓ Solved")

        # Hosts tell a new file by its time, in whole seconds.
        user.page.wait_for_timeout(1000)
        environment = os.environ | {"DOTZERO": str(newer), "RUSTFLAGS": "-C target-cpu=x86-64-v2"}
        subprocess.run([SCRIPT, site], env=environment, check=True)
        [build] = {folder.name for folder in site.glob("build-[0-9]*")} - {old.name}
        assert (site / "CNAME").exists() and (site / "build-release").exists()
        shutil.rmtree(old)

        # The tab that is open starts another worker, from a build that the host no longer has.
        user.go_to("Tree")
        expect(user(".main-line").first).to_be_visible()

        user.page.reload()
        user.sees("Newer", "body")
        wait_for(user, "(await navigator.serviceWorker.ready).waiting !== null")

    user.page.goto("about:blank")
    user.page.goto(host.url + "#/practise")
    user.sees("Newer", "body")
    user.sees("1 of 13", ".sets")

    # The old one goes once no tab has it open.
    for _ in range(50):
        if [name.split()[-1] for name in user.page.evaluate("caches.keys()")] == [build]:
            return
        user.page.goto("about:blank")
        user.page.wait_for_timeout(200)
        user.page.goto(host.url)
    pytest.fail("the old build is still kept")


def test_the_script_leaves_another_site_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    ran = subprocess.run([SCRIPT, tmp_path], capture_output=True, text=True)
    assert "another site" in ran.stderr and (tmp_path / "index.html").read_text() == "mine"


def test_a_download_that_fails_can_be_tried_again(server, visit):
    user = visit(server, "nothing")
    user.page.route("**/model.int8", lambda request: request.abort(), times=1)
    user.page.goto(server.url)

    user.sees("could not be downloaded", "#notice")
    user.press("Try again")
    user.sees("Your move")


def test_the_solver_gives_the_margins_of_the_solved_sets(server, visit, dotzero):
    user = visit(server, "#/games")

    for suite in ["5x5-middle", "sizes", "large"]:
        rows = [json.loads(row) for row in dotzero("solve", suite, "--json").stdout]
        games = [{"start": f"{row['width']}x{row['height']}", "moves": row["moves"]} for row in rows]
        expected = [[[line, of] for line, of in enumerate(row["margins"]) if of is not None] for row in rows]
        assert rows and user.ask("margins", games) == expected


def test_on_a_phone_the_solvers_reach_falls(server, visit):
    visit(server, HARD).sees("Solved exactly.")

    phone = visit(server, HARD, is_mobile=True, has_touch=True)
    while phone.simulations() < 1500:
        phone.page.wait_for_timeout(50)


# The first has no room for the usual transposition table, and the second none for the position's table.
@pytest.mark.parametrize("mib", [48, 200])
def test_a_browser_that_refuses_memory_gets_an_engine_that_needs_less(server, launch, mib):
    with launch(f"--js-flags=--wasm-max-mem-pages={16 * mib}") as short:
        user = User(short.new_page(), server.url)
        user.page.goto(server.url + HARD)
        while user.simulations() < 1500:
            user.page.wait_for_timeout(50)

        user.page.goto(f"{server.url}#/analyse?{OPENED_CHAIN}")
        user.sees("Solved exactly.")
        expect(user("#notice")).to_be_empty()
        assert user.faults == []
