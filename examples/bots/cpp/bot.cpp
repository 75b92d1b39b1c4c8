// A Scopone bot. Edit `play`. Print to std::cerr: std::cout carries the protocol.
#include <algorithm>

#include "protocol.hpp"
#include "rules.hpp"

// Every card counts; denari and sevens count more, and the settebello most.
int worth(Card card) {
    if (card == SETTEBELLO) return 10;
    return 1 + (DENARI.has(card) ? 1 : 0) + (value(card) == 7 ? 2 : 0);
}

// What a move wins, or else what it leaves for the others to take.
int gain(Move move, const View& view) {
    if (move.captured.empty()) return -worth(move.card);
    int total = worth(move.card) + (move.captured == view.table ? 10 : 0);
    for (Card card : move.captured) total += worth(card);
    return total;
}

// Returns one of view.legal, within move_ms.
Move play(const View& view, [[maybe_unused]] int move_ms) {
    return *std::max_element(view.legal.begin(), view.legal.end(),
                             [&](Move a, Move b) { return gain(a, view) < gain(b, view); });
}

int main(int argc, char** argv) { protocol::run(argc, argv, play); }
