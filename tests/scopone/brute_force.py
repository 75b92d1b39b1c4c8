"""The rules again, as plainly as possible, sharing no code with the engine.

Cards are their names, sets are lists in deck order, and every subset is tried.
"""

from itertools import combinations

RANKS = "A234567JQK"
NAMES = [rank + suit for rank in RANKS for suit in "DCSB"]
PRIMIERA = {"7": 21, "6": 18, "A": 16, "5": 15, "4": 14, "3": 13, "2": 12}


def value(card):
    return RANKS.index(card[0]) + 1


def in_order(cards):
    return sorted(cards, key=NAMES.index)


def indexes(cards):
    return sorted(map(NAMES.index, cards))


def denari(cards):
    return sum(card[1] == "D" for card in cards)


def captures(card, table, rules):
    same = [other for other in in_order(table) if value(other) == value(card)]
    sums = [
        frozenset(group)
        for size in range(2, len(table) + 1)
        for group in combinations(table, size)
        if sum(map(value, group)) == value(card) and (rules.figure_sums or card[0] not in "JQK")
    ]
    if rules.take_all:
        unions = {frozenset()}
        for group in sums:
            unions |= {union | group for union in unions if not union & group}
        best = min(unions, key=lambda union: (-len(union), -denari(union), indexes(union)))
        return [in_order([*same, *best])] if same or best else []
    if same:
        return [[other] for other in same]
    return sorted(map(in_order, sums), key=lambda group: (len(group), indexes(group)))


def legal(hand, table, rules):
    moves = [
        (card, taken) for card in in_order(hand) for taken in captures(card, table, rules) or [[]]
    ]
    capturing = [move for move in moves if move[1]]
    return capturing if capturing and rules.must_capture else moves


def primiera(pile):
    suits = [[PRIMIERA.get(card[0], 10) for card in pile if card[1] == suit] for suit in "DCSB"]
    return sum(map(max, suits)) if all(suits) else 0


class Game:
    def __init__(self, hands, table, dealer, rules):
        self.hands, self.table, self.rules = hands, table, rules
        self.turn = (dealer + 1) % 4
        self.piles, self.scope, self.last_side = [[], []], [0, 0], None

    def legal(self):
        return legal(self.hands[self.turn], self.table, self.rules)

    def play(self, card, taken):
        self.hands[self.turn].remove(card)
        if taken:
            self.last_side = self.turn % 2
            self.piles[self.last_side] += [card, *taken]
            self.table = [other for other in self.table if other not in taken]
            self.scope[self.last_side] += not self.table and any(self.hands)
        else:
            self.table.append(card)
        if not any(self.hands):
            self.piles[self.last_side] += self.table
        self.turn = (self.turn + 1) % 4

    def tally(self, side):
        ours, theirs = self.piles[side], self.piles[1 - side]
        return (
            len(ours) > 20,
            denari(ours) > 5,
            "7D" in ours,
            primiera(ours) > primiera(theirs),
            self.scope[side],
        )
