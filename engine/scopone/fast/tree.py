"""Information-set Monte Carlo tree search, with one tree over all the deals that fit a view.

The tree is a hash table: a node is found by its parent's slot and its move.
"""

import math
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from scopone.fast.bits import Integers
from scopone.fast.chance import Luck, random_bits
from scopone.fast.compiling import helper, kernel
from scopone.fast.hidden import Hidden, deal_hidden
from scopone.fast.playout import play_out
from scopone.fast.position import after, legal_moves, margin

Tree: TypeAlias = NDArray[Any]

ROOT: Final = -1

_NODE: Final = np.dtype(
    [
        ("move", np.int64),  # 0 in a free slot
        ("parent", np.int32),
        ("visits", np.int32),
        ("offers", np.int32),  # how often the move was legal when its parent was visited
        ("total", np.int32),  # of the margins, for the side that makes the move
    ]
)


def new_tree(iterations: int) -> Tree:
    """Each iteration adds at most one node, so the table stays under two thirds full."""
    return np.zeros(1 << (iterations * 3 // 2).bit_length(), _NODE)


def room_in(tree: Tree) -> int:
    """How many more nodes the table takes before it is two thirds full."""
    return len(tree) * 2 // 3 - int(np.count_nonzero(tree["move"]))


def doubled(tree: Tree) -> Tree:
    """The same tree in a table of twice the size."""
    larger = np.zeros(2 * len(tree), _NODE)
    _rehash(tree, larger, np.full(len(tree), -1, np.int64))
    return larger


@kernel
def _rehash(tree: Tree, larger: Tree, new_slots: Integers) -> None:
    """A node's slot depends on its parent's, so its ancestors move first."""
    for slot in range(len(tree)):
        while tree[slot]["move"] and new_slots[slot] < 0:
            node, top = tree[slot], slot
            while node["parent"] != ROOT and new_slots[node["parent"]] < 0:
                top = node["parent"]
                node = tree[top]
            parent = ROOT if node["parent"] == ROOT else new_slots[node["parent"]]
            new_slot = slot_of(larger, parent, node["move"])
            new_slots[top], larger[new_slot] = new_slot, node
            larger[new_slot]["parent"] = parent


@kernel
def slot_of(tree: Tree, parent: int, move: int) -> int:
    """Where this node is, or else the free slot where it would go."""
    mixed = np.uint64(move ^ parent << 40) * np.uint64(0x9E3779B97F4A7C15)
    slot = int(np.int64(mixed >> np.uint64(32)) * len(tree) >> 32)
    while tree[slot]["move"] and (tree[slot]["move"] != move or tree[slot]["parent"] != parent):
        slot = slot + 1 & len(tree) - 1
    return slot


@kernel
def grow(
    tree: Tree,
    hidden: Hidden,
    iterations: int,
    exploration: float,
    epsilon: float,
    luck: Luck,
    moves: Integers,
) -> None:
    """Each iteration samples a deal, selects down to a new node, plays out and backpropagates."""
    for _ in range(iterations):
        position = deal_hidden(hidden, luck)
        slot, side = int(np.int64(ROOT)), 0
        while position.hands[position.turn]:
            side = position.turn & 1
            slot = _choose(tree, slot, moves, legal_moves(position, moves), exploration, luck)
            position = after(position, tree[slot]["move"])
            if not tree[slot]["visits"]:
                break
        reward = margin(play_out(position, epsilon, luck, moves), side)
        while slot != ROOT:
            node = tree[slot]
            node["visits"] += 1
            node["total"] += reward
            slot, reward = node["parent"], -reward


@helper
def _choose(
    tree: Tree, parent: int, moves: Integers, found: int, exploration: float, luck: Luck
) -> int:
    """A new node for a random untried move, or else the one with the highest upper bound."""
    best, highest, untried = 0, -math.inf, 0
    for number in range(found):
        slot = slot_of(tree, parent, moves[number])
        node = tree[slot]
        if not node["move"]:
            moves[untried] = moves[number]
            untried += 1
            continue
        node["offers"] += 1
        if not untried:
            doubt = math.sqrt(math.log(np.float32(node["offers"])) * node["visits"])
            bound = (node["total"] + exploration * doubt) / node["visits"]
            if bound > highest:
                best, highest = slot, bound
    if untried:
        move = moves[random_bits(luck) % untried]
        best = slot_of(tree, parent, move)
        node = tree[best]
        node["move"], node["parent"], node["offers"] = move, parent, 1
    return best
