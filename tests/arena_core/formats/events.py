"""Whole Swiss events with random results, and brute force to hold them against."""

import json
from dataclasses import replace
from random import Random

from arena_core.formats.interface import Round
from arena_core.formats.swiss import pair_swiss
from arena_core.formats.swiss_costs import Contender


class Event:
    def __init__(self, entrants, rounds, seed):
        self.random = Random(seed)
        self.rounds_left = rounds
        self.field = {}
        self.plan = ()
        self.entered = self.rematches = self.second_byes = 0
        for _ in range(entrants):
            self.enter()

    def enter(self):
        # Ids are unlike seeds and places, so that a mix-up shows.
        number = 100_000 - 7 * self.entered
        self.field[number] = Contender(number, self.entered, 0.0, (), 0)
        self.entered += 1

    def withdraw(self):
        del self.field[self.random.choice(list(self.field))]

    def play_round(self):
        paired, plan = pair_swiss(list(self.field.values()), self.rounds_left, self.plan)
        seated = [*paired.byes, *(entrant for pair in paired.pairs for entrant in pair)]
        assert sorted(seated) == sorted(self.field)
        assert len(paired.byes) == len(self.field) % 2
        stored = json.dumps([(planned.pairs, planned.byes) for planned in plan])
        self.plan = [Round(tuple(map(tuple, p)), tuple(b)) for p, b in json.loads(stored)]
        self.rounds_left -= 1
        for a, b in paired.pairs:
            self.rematches += b in self.field[a].opponents
            result = self.random.choice((0, 0.5, 1))
            for own, other, points in (a, b, result), (b, a, 1 - result):
                was = self.field[own]
                self.field[own] = replace(
                    was, points=was.points + points, opponents=(*was.opponents, other)
                )
        for alone in paired.byes:
            was = self.field[alone]
            self.second_byes += was.byes > 0
            self.field[alone] = replace(was, points=was.points + 1, byes=was.byes + 1)
        return paired

    def finish(self):
        while self.rounds_left:
            self.play_round()
        return self


def every_round(ids):
    """Every way to pair these ids, with a bye if they are odd."""
    if len(ids) % 2:
        for alone in ids:
            for rest in every_round([other for other in ids if other != alone]):
                yield Round(rest.pairs, (alone,))
    elif ids:
        for second in ids[1:]:
            for rest in every_round([other for other in ids[1:] if other != second]):
                yield Round(((ids[0], second), *rest.pairs), ())
    else:
        yield Round((), ())


def can_finish_cleanly(field, rounds, *, second_byes=False):
    """Whether this many rounds can have no rematch and, unless allowed, no second bye."""
    clean = [
        {*paired.pairs, *(() if second_byes else paired.byes)}
        for paired in every_round(sorted(field))
        if not any(b in field[a].opponents for a, b in paired.pairs)
        and (second_byes or not any(field[alone].byes for alone in paired.byes))
    ]

    def extends(options, needed):
        return needed == 0 or any(
            extends([later for later in options[n + 1 :] if not later & chosen], needed - 1)
            for n, chosen in enumerate(options)
        )

    return extends(clean, rounds)
