"""Whole tournaments on a real server."""

import itertools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from arena.errors import NotFoundError, RefusedError
from tests.arena_server.tournaments.remotes import HOUSE, Gate
from tests.arena_server.tournaments.verifying import verified
from tests.support.server import unique, wait_until

PATIENT = {"target": 1, "move_ms": 60_000}


def all_pairings(server, cup):
    rounds = server.organiser.wait(cup).rounds
    return [p for round in range(1, rounds + 1) for p in server.organiser.pairings(cup, round)]


def meetings(pairings):
    return sorted(tuple(sorted(p.entrants)) for p in pairings if len(p.entrants) == 2)


@pytest.mark.parametrize(
    ("size", "settings"), [(8, {"rounds": 7}), (7, {"rounds": 7}), (5, {"format": "round-robin"})]
)
def test_everyone_meets_once_and_an_odd_field_has_one_bye_each(
    server, connect, tmp_path, size, settings
):
    field = sorted([*HOUSE, *(connect(server).name for _ in range(size - 2))])
    cup = server.begin(*field, target=1, **settings)

    assert meetings(all_pairings(server, cup)) == list(itertools.combinations(field, 2))
    assert [line.byes for line in server.organiser.standings(cup)] == [size % 2] * size
    report = verified(server, cup, tmp_path)
    assert (report.matches, report.unchecked) == (size * (size - 1), [])


@pytest.mark.parametrize("staying", [0, 1])
def test_a_field_that_withdraws_ends_cleanly(server, connect, tmp_path, staying):
    gate = Gate()
    field = [connect(server, gate).name, *HOUSE]
    cup = server.begin(*field, connect(server).name, rounds=3, **PATIENT)
    gate.reached.wait(30)
    for entrant in server.organiser.details(cup).entrants[staying:]:
        server.organiser.withdraw(cup, entrant.bot)
    gate.opened.set()

    ended = server.organiser.wait(cup)
    assert (ended.state, ended.rounds, ended.entrants) == ("finished", 1, staying)
    assert "fewer than two entrants" in ended.reason
    assert f'"{cup}": round 2' not in server.log()
    assert verified(server, cup, tmp_path).matches == 4


def test_a_team_with_no_bot_is_told_so_and_holds_nothing_up(server):
    team, cup = server.add_team(), unique("cup")
    server.organiser.create_tournament(cup, invite=[team.name], boards=1, target=1)
    with pytest.raises(NotFoundError, match="exists once it has connected"):
        server.client(team.token).enter(cup, "bot")
    with pytest.raises(RefusedError, match="too few entrants"):
        server.organiser.start(cup)

    server.organiser.enter(cup, *HOUSE)
    server.organiser.start(cup)
    assert len(server.matches(cup)) == 2


def test_starting_twice_at_once_makes_one_set_of_pairings(server, connect):
    gate, cup = Gate(), unique("cup")
    server.organiser.create_tournament(cup, boards=1, **PATIENT)
    server.organiser.enter(cup, connect(server, gate).name, "house/greedy")
    with ThreadPoolExecutor(4) as pool:
        assert {t.state for t in pool.map(server.organiser.start, [cup] * 4)} == {"running"}
    gate.opened.set()

    assert len(all_pairings(server, cup)) == 1
    assert [match["attempt"] for match in server.matches(cup)] == [1, 1]


def test_a_slow_last_table_is_counted_before_the_final_standings(server, connect):
    gate, organiser = Gate(), server.organiser
    cup = server.begin(connect(server, gate).name, connect(server).name, *HOUSE, **PATIENT)
    wait_until(lambda: organiser.tournament(cup).matches_played == 2)
    assert (organiser.tournament(cup).state, organiser.tournament(cup).secret) == ("running", None)
    assert [line["type"] for line in organiser.log(cup)] == ["tournament", "match", "match"]
    gate.opened.set()

    assert organiser.wait(cup).matches_played == 4
    assert [line.matches for line in organiser.standings(cup)] == [2] * 4


def test_late_entry_and_withdrawal_take_effect_in_the_next_round(server, connect, tmp_path):
    gate = Gate()
    leaver, late = connect(server, gate), connect(server)
    cup = server.begin(leaver.name, "house/greedy", rounds=2, **PATIENT)
    gate.reached.wait(30)
    with pytest.raises(RefusedError, match=r"(?s)entries closed at .*arena tournament enter"):
        late.client.enter(cup, "bot")
    server.organiser.enter(cup, late.name)
    leaver.client.withdraw(cup, "bot", "exams")
    gate.opened.set()

    opponents = [set(p.entrants) - {"house/greedy"} for p in all_pairings(server, cup)]
    assert opponents == [{leaver.name}, {late.name}]
    assert [(a.by, a.kind, a.reason) for a in server.organiser.details(cup).acts] == [
        ("organiser", "late-entry", ""),
        (leaver.team.name, "withdraw", "exams"),
    ]
    assert verified(server, cup, tmp_path).unchecked == []


def test_an_absentee_is_withdrawn_after_two_rounds_and_never_rated(start_server, connect, tmp_path):
    server = start_server("--limit", "away_s=0.05")
    absentee, present = connect(server), connect(server)
    absentee.leave()
    wait_until(lambda: not server.organiser.bots(absentee.team.name)[0].online)
    cup = server.begin(absentee.name, present.name, *HOUSE, rounds=3, target=1)

    rounds = [p.round for p in all_pairings(server, cup) if absentee.name in p.entrants]
    assert rounds == [1, 2]
    [act] = server.organiser.details(cup).acts
    assert (act.by, act.kind, act.subject, act.round) == ("arena", "withdraw", absentee.name, 2)
    assert {rating.bot for rating in server.organiser.ratings()} == {present.name, *HOUSE}
    assert verified(server, cup, tmp_path).unchecked == []


def test_only_bots_that_the_arena_runs_get_duplicate_boards(server, connect):
    remote = connect(server).name
    cup = server.begin(remote, *HOUSE, format="round-robin", target=1)
    flags = {
        (remote in p.entrants, p.duplicate, p.on_honour)
        for p in all_pairings(server, cup)
        if len(p.entrants) == 2
    }
    assert flags == {(True, False, True), (False, True, False)}
    uses = Counter((match["duplicate"], match["seed"]) for match in server.matches(cup))
    assert {(duplicate, count) for (duplicate, _), count in uses.items()} == {(True, 2), (False, 1)}


def test_with_a_partner_an_entrant_holds_one_seat(server, connect, tmp_path):
    one, other = connect(server).name, connect(server).name
    cup = server.begin(one, other, partner="greedy", target=1)

    partners = ["house/greedy"] * 2
    seats = [match["seats"] for match in server.matches(cup)]
    assert seats == [[one, other, *partners], [other, one, *partners]]
    assert not server.organiser.pairings(cup)[0].on_honour
    assert verified(server, cup, tmp_path).matches == 2


def test_at_a_fixed_pace_no_play_is_released_early_and_there_is_no_bank(server):
    cup = server.begin(*HOUSE, fixed_pace=True, move_ms=5, target=1)
    plays = sum(len(deal["plays"]) for match in server.matches(cup) for deal in match["deals"])
    ended = server.organiser.tournament(cup)
    assert ended.settings.bank_ms == 0
    assert ended.ended_at - ended.starts_at >= plays * timedelta(milliseconds=5)


def test_a_tournament_starts_by_itself_and_rests_between_rounds(server):
    cup, starts_at = unique("cup"), datetime.now(UTC) + timedelta(seconds=1)
    settings = {"rounds": 2, "boards": 1, "target": 1, "pause_s": 1}
    server.organiser.create_tournament(cup, starts_at=starts_at, **settings)
    server.organiser.enter(cup, *HOUSE)

    ended = server.organiser.wait(cup)
    assert (ended.state, ended.matches_played) == ("finished", 4)
    assert starts_at <= ended.starts_at <= ended.ended_at - timedelta(seconds=1)


def test_too_few_entrants_cancels_a_scheduled_tournament(server):
    cup = unique("cup")
    server.organiser.create_tournament(cup, starts_at=datetime.now(UTC))
    ended = server.organiser.wait(cup)
    assert (ended.state, ended.reason) == (
        "cancelled",
        "too few entrants: it takes two, and it has 0",
    )


def test_ratings_are_pooled_kept_for_each_round_and_seed_the_next_tournament(server):
    organiser, rules = server.organiser, {"target": 7, "hand_size": 10, "must_capture": False}
    cup = server.begin(*HOUSE, rounds=2, boards=15, **rules)
    played = organiser.wait(cup).settings.rules

    best, worst = organiser.ratings(played)
    assert (best.bot, best.matches, worst.bot) == ("house/greedy", 60, "house/random")
    assert organiser.ratings(played, partner="house/random") == []
    history = [p for p in organiser.rating_history(best.bot) if p.tournament == cup]
    assert [(point.round, point.rating.matches) for point in history] == [(1, 30), (2, 60)]
    assert history[-1].rating == best

    following = server.begin(worst.bot, best.bot, **rules)
    organiser.wait(following)
    seeds = {entrant.bot: entrant.seed for entrant in organiser.details(following).entrants}
    assert seeds == {best.bot: 1, worst.bot: 2}
