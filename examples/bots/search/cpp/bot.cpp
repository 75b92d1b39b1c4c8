// A Monte Carlo bot. Edit `play`. Print to std::cerr: std::cout carries the protocol.
#include <algorithm>
#include <chrono>
#include <limits>
#include <random>
#include <vector>

#include "protocol.hpp"
#include "rules.hpp"

// The rest of a move's time is a reserve against a busy machine.
constexpr double THINKING_SHARE = 0.6;
constexpr int SCOPA_WORTH = 20;

std::mt19937_64 rng{std::random_device{}()};

// Every card counts; denari and sevens count more, and the settebello most.
int worth(Card card) {
    if (card == SETTEBELLO) return 10;
    return 1 + (DENARI.has(card) ? 1 : 0) + (value(card) == 7 ? 2 : 0);
}

int sum(Cards cards, int measure(Card)) {
    int total = 0;
    for (Card card : cards) total += measure(card);
    return total;
}

// What a move wins or lays down, less a scopa if the next seat holds the total that it leaves.
int gain(Move move, const Position& position, const Rules& rules) {
    const bool takes = !move.captured.empty();
    const int won = takes ? worth(move.card) + sum(move.captured, worth) : -worth(move.card);
    const int total = sum(position.table - move.captured, value) + (takes ? 0 : value(move.card));
    if (total == 0) return won + SCOPA_WORTH;
    const Cards next_hand = position.hands[(position.turn + 1) % 4];
    const bool in_reach = total <= (rules.figure_sums ? 10 : 7);
    const bool swept = in_reach && !(next_hand & Cards::of_value(total)).empty();
    return swept ? won - SCOPA_WORTH : won;
}

// Each side's points after `first`, if every seat then plays greedily.
BySide play_out(Position position, Move first, const Rules& rules) {
    std::uniform_real_distribution<> tie_break;
    position.play(first);
    while (!position.is_over()) {
        Move best{};
        double most = std::numeric_limits<double>::lowest();
        for (Move move : legal_moves(position.hands[position.turn], position.table, rules)) {
            const double gained = gain(move, position, rules) + tie_break(rng);
            if (gained > most) {
                best = move;
                most = gained;
            }
        }
        position.play(best);
    }
    return points(position.piles, position.scope);
}

// Tries every legal move on the same sampled deals, and returns the one that leads by most.
Move play(const View& view, int move_ms) {
    using Clock = std::chrono::steady_clock;
    if (view.legal.size() == 1) return view.legal[0];
    const auto deadline = Clock::now() + THINKING_SHARE * std::chrono::milliseconds(move_ms);
    Sampler sampler(view);
    const int side = view.seat % 2;
    std::vector<long> leads(view.legal.size());
    do {
        const Position position = sampler.sample(rng);
        for (std::size_t i = 0; i < leads.size(); ++i) {
            const BySide won = play_out(position, view.legal[i], view.rules);
            leads[i] += won[side] - won[1 - side];
        }
    } while (Clock::now() < deadline);
    return view.legal[std::max_element(leads.begin(), leads.end()) - leads.begin()];
}

int main(int argc, char** argv) { protocol::run(argc, argv, play); }
