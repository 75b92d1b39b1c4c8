import pickle
from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from arena_core.formats.interface import Round
from arena_core.formats.swiss import pair_swiss, swiss_rounds
from arena_core.formats.swiss_costs import Contender
from tests.arena_core.formats.events import Event, can_finish_cleanly, every_round


def newcomers(entrants):
    return [Contender(seed, seed, 0.0, (), 0) for seed in range(entrants)]


@pytest.mark.parametrize(
    ("entrants", "expected"),
    [
        (0, Round((), ())),
        (1, Round((), (0,))),
        (2, Round(((0, 1),), ())),
        (7, Round(((0, 3), (1, 4), (2, 5)), (6,))),
        (8, Round(((0, 4), (1, 5), (2, 6), (3, 7)), ())),
    ],
)
@pytest.mark.parametrize("rounds", [1, 3, 7, 20])
def test_first_round_is_top_half_against_bottom_half(entrants, expected, rounds):
    assert pair_swiss(newcomers(entrants), rounds)[0] == expected


def test_equal_scores_meet_and_the_leaders_have_the_top_pairing():
    points = [0, 1, 0, 1, 1, 0, 1, 0]
    field = [Contender(n, n, points[n], ((n + 4) % 8,), 0) for n in range(8)]
    assert pair_swiss(field, 1)[0].pairs == ((1, 4), (3, 6), (0, 5), (2, 7))


@pytest.mark.parametrize(("entrants", "events"), [(6, 50), (8, 100), (20, 5), (40, 1)])
def test_as_many_rounds_as_opponents_have_no_rematch(entrants, events):
    for seed in range(events):
        assert Event(entrants, entrants - 1, seed).finish().rematches == 0


@pytest.mark.parametrize(("entrants", "events"), [(3, 10), (7, 50), (19, 3)])
def test_as_many_rounds_as_an_odd_field_give_one_bye_each(entrants, events):
    for seed in range(events):
        event = Event(entrants, entrants, seed).finish()
        assert event.rematches == 0
        assert [entrant.byes for entrant in event.field.values()] == [1] * entrants


def test_pairing_each_round_alone_does_reach_dead_ends():
    rematches = 0
    for seed in range(50):
        event = Event(8, 7, seed)
        for _ in range(7):
            event.rounds_left = 1
            event.play_round()
        rematches += event.rematches
    assert rematches > 0


@pytest.mark.parametrize("seed", range(8))
def test_sixty_over_nine_with_withdrawals_have_no_rematch_and_no_second_bye(seed):
    event = Event(60, 9, seed)
    while event.rounds_left:
        event.play_round()
        for _ in range(event.random.randrange(4)):
            event.withdraw()
    assert (event.rematches, event.second_byes) == (0, 0)


@pytest.mark.parametrize("seed", range(10))
def test_late_entries_are_paired_without_a_rematch(seed):
    event = Event(10, 9, seed)
    while event.rounds_left:
        event.play_round()
        if event.rounds_left in (7, 4, 3):
            event.enter()
    assert (event.rematches, event.second_byes) == (0, 0)


def test_a_spoiled_plan_is_repaired_whenever_brute_force_can():
    outcomes = Counter()
    for seed in range(150):
        event = Event(5 + seed % 4, 5 + seed % 3, seed)
        for _ in range(event.random.randint(2, 3)):
            event.play_round()
        event.random.choice([event.enter, event.withdraw])()
        event.withdraw()
        if can_finish_cleanly(event.field, event.rounds_left):
            outcomes["clean"] += 1
            assert (event.finish().rematches, event.second_byes) == (0, 0), seed
        elif can_finish_cleanly(event.field, event.rounds_left, second_byes=True):
            outcomes["second bye"] += 1
            assert event.finish().rematches == 0, seed
        else:
            outcomes["rematch"] += 1
            assert event.finish().rematches > 0, seed
    assert len(outcomes) == 3


@pytest.mark.parametrize("remaining", [0, 1])
def test_the_event_goes_on_when_all_or_all_but_one_withdraw(remaining):
    event = Event(8, 7, seed=0)
    event.play_round()
    while len(event.field) > remaining:
        event.withdraw()
    while event.rounds_left:
        assert event.play_round() == Round((), tuple(event.field))


@pytest.mark.parametrize(("entrants", "cycle"), [(2, 1), (3, 3), (4, 3), (5, 5), (8, 7)])
def test_more_rounds_than_opponents_spread_the_rematches_evenly(entrants, cycle):
    event = Event(entrants, 3 * cycle, seed=0).finish()
    for entrant in event.field.values():
        assert Counter(entrant.opponents) == dict.fromkeys(event.field.keys() - {entrant.id}, 3)
        assert entrant.byes == 3 * (entrants % 2)


def tangled_field(random):
    ids = range(random.randint(2, 8))
    density = random.random()
    met = {pair for pair in combinations(ids, 2) if random.random() < density}
    return [
        Contender(
            n,
            seed=n,
            points=random.randrange(8) / 2,
            opponents=(99, *(other for other in ids if {(n, other), (other, n)} & met)),
            byes=random.randrange(2),
        )
        for n in ids
    ]


def priorities(field, paired):
    return (
        sum(b in field[a].opponents for a, b in paired.pairs),
        [field[alone].byes for alone in paired.byes],
        [(field[alone].points, -field[alone].seed) for alone in paired.byes],
        sum((field[a].points - field[b].points) ** 2 for a, b in paired.pairs),
    )


def test_a_round_is_as_good_as_brute_force_finds():
    random = Random(1)
    for _ in range(300):
        field = tangled_field(random)
        best = min(priorities(field, paired) for paired in every_round(range(len(field))))
        assert priorities(field, pair_swiss(field, 1)[0]) == best
        assert priorities(field, pair_swiss(field, 3)[0])[0] == best[0]


def test_a_large_field_finds_the_only_new_opponent_however_far_away():
    field = newcomers(140)
    field[0] = replace(field[0], opponents=tuple(range(1, 139)))
    field[1:139] = [replace(entrant, opponents=(0,)) for entrant in field[1:139]]
    assert pair_swiss(field, 1)[0].pairs[0] == (0, 139)


def test_a_large_field_has_only_the_rematch_that_it_cannot_avoid():
    field = [replace(entrant, opponents=(0,)) for entrant in newcomers(140)]
    field[0] = replace(field[0], opponents=tuple(range(1, 140)))
    field[1] = replace(field[1], opponents=(0, 71))
    field[71] = replace(field[71], opponents=(0, 1))
    paired, _ = pair_swiss(field, 1)
    assert len(paired.pairs) == 70
    assert priorities(field, paired)[0] == 1


@pytest.mark.parametrize(("entrants", "rounds"), [(301, 11), (4096, 3)])
def test_a_large_field_needs_no_plan(entrants, rounds):
    event = Event(entrants, rounds, seed=0)
    while event.rounds_left:
        event.play_round()
        assert not event.plan
    assert (event.rematches, event.second_byes) == (0, 0)


def test_the_default_length_never_forces_a_rematch():
    assert [swiss_rounds(n) for n in (0, 1, 2, 3, 4, 8, 60, 1000)] == [0, 0, 1, 3, 3, 5, 8, 12]
    for entrants in range(2, 26):
        event = Event(entrants, swiss_rounds(entrants), seed=entrants).finish()
        assert (event.rematches, event.second_byes) == (0, 0)


def test_the_order_of_the_field_and_pickling_make_no_difference():
    event = Event(11, 11, seed=0)
    while event.rounds_left:
        field = list(event.field.values())
        expected = pair_swiss(field, event.rounds_left, event.plan)
        event.random.shuffle(field)
        arguments = pickle.loads(pickle.dumps((field, event.rounds_left, event.plan)))
        assert pickle.loads(pickle.dumps(pair_swiss(*arguments))) == expected
        event.play_round()


def test_an_entrant_listed_twice_is_named():
    with pytest.raises(ValueError, match="entrant 1 is in the field more than once"):
        pair_swiss([*newcomers(3), Contender(1, 3, 0.0, (), 0)], 1)
