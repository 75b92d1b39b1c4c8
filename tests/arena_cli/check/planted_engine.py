"""An engine for `arena check --engine`, written by brute force, into which tests plant errors."""

import json
import random
import sys
from itertools import combinations

DECK = [rank + suit for rank in "A234567JQK" for suit in "DCSB"]
PRIMIERA = dict(zip("A234567JQK", (16, 12, 13, 14, 15, 18, 21, 10, 10, 10), strict=True))
VALUE = {card: index // 4 + 1 for index, card in enumerate(DECK)}


def unions(sums):
    yield set()
    for at, first in enumerate(sums):
        for rest in unions([other for other in sums[at + 1 :] if not other & first]):
            yield first | rest


def preference(taken):
    denari = sum(card[1] == "D" for card in taken)
    return -len(taken), -denari, sorted(map(DECK.index, taken))


def captures(card, table, rules):
    equals = {other for other in table if VALUE[other] == VALUE[card]}
    lower = [other for other in table if VALUE[other] < VALUE[card]]
    sums = []
    if VALUE[card] <= 7 or rules["figure_sums"]:
        subsets = (some for size in range(2, len(lower) + 1) for some in combinations(lower, size))
        sums = [set(some) for some in subsets if sum(map(VALUE.get, some)) == VALUE[card]]
    if rules["take_all"]:
        taken = equals | min(unions(sums), key=preference)
        return [taken] if taken else []
    return [{equal} for equal in equals] or sums


def legal(hand, table, rules):
    moves = [(card, taken) for card in hand for taken in captures(card, table, rules) or [()]]
    if rules["must_capture"] and any(taken for _, taken in moves):
        moves = [(card, taken) for card, taken in moves if taken]
    return [{"card": card, "captured": list(taken)} for card, taken in moves]


def play(position, move, rules):
    seat, card, captured = position["turn"], move["card"], move["captured"]
    position["hands"][seat].remove(card)
    table = list(set(position["table"]) ^ set(captured or [card]))
    if captured:
        position["piles"][seat % 2] += [card, *captured]
        position["last_capturer"] = seat
    over = not any(position["hands"])
    position["scope"][seat % 2] += not table and not over
    if over:
        position["piles"][position["last_capturer"] % 2] += table
    return position | {"turn": (seat + 1) % 4, "table": [] if over else table}


def items(pile):
    best = [max((PRIMIERA[c[0]] for c in pile if c[1] == suit), default=0) for suit in "DCSB"]
    return len(pile), sum(card[1] == "D" for card in pile), "7D" in pile, sum(best) * all(best)


def points(piles, scope):
    pairs = list(zip(*map(items, piles), strict=True))
    return [scope[side] + sum(pair[side] > pair[1 - side] for pair in pairs) for side in (0, 1)]


def winner(score, rules):
    if max(score) >= rules["target"] and score[0] != score[1]:
        return score.index(max(score))
    return None


def sample(view):
    rules, table, barred = view["rules"], set(view["table"]), [set(), set(), set(), set()]
    piles, scope, sizes, last = [[], []], [0, 0], [rules["hand_size"]] * 4, None
    for each in view["plays"]:
        sizes[each["seat"]] -= 1
        scope[each["seat"] % 2] += each["scopa"]
        if each["captured"]:
            piles[each["seat"] % 2] += [each["card"], *each["captured"]]
            last = each["seat"]
    unseen = [c for c in DECK if c not in [*view["hand"], *table, *piles[0], *piles[1]]]
    for each in reversed(view["plays"]):
        table ^= set(each["captured"] or [each["card"]])
        if not each["captured"] and rules["must_capture"]:
            barred[each["seat"]] |= {card for card in unseen if captures(card, table, rules)}
    hands = [view["hand"] if seat == view["seat"] else [] for seat in range(4)]
    random.shuffle(unseen)
    for card in unseen:
        seat_card(card, hands, sizes, barred, {view["seat"]})
    known = {"turn": view["seat"], "table": view["table"], "piles": piles, "scope": scope}
    return known | {"hands": hands, "last_capturer": last}


def seat_card(card, hands, sizes, barred, tried):
    """Finds the card a hand, by an augmenting path if the hands that may hold it are full."""
    for seat in sorted(range(4), key=lambda seat: len(hands[seat]) == sizes[seat]):
        if seat not in tried and card not in barred[seat]:
            for moved in hands[seat] if len(hands[seat]) == sizes[seat] else [None]:
                if moved is None or seat_card(moved, hands, sizes, barred, tried | {seat}):
                    hands[seat] = [*(held for held in hands[seat] if held != moved), card]
                    return True
    return False


def answer(ask, **fields):
    if ask not in sys.argv[1:]:
        return "unsupported"
    return globals()[ask](**fields)


if __name__ == "__main__":
    random.seed(0)
    for line in sys.stdin:
        print(json.dumps(answer(**json.loads(line))), flush=True)
