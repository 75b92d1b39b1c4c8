// The rules of Scopone Scientifico, under every switch. Seats are 0 to 3; a side is seat % 2.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

// A card is its index in deck order, from 0 (AD) to 39 (KB).
using Card = int;

constexpr std::string_view RANKS = "A234567JQK", SUITS = "DCSB";
constexpr Card SETTEBELLO = 24;

constexpr int value(Card card) { return card / 4 + 1; }
inline std::string card_name(Card card) { return {RANKS[card / 4], SUITS[card % 4]}; }
inline Card parse_card(std::string_view name) {
    return static_cast<Card>(4 * RANKS.find(name[0]) + SUITS.find(name[1]));
}

// A set of cards, with a bit for each. A `for` loop visits them in deck order.
struct Cards {
    std::uint64_t bits = 0;

    static constexpr Cards of(Card card) { return {1ull << card}; }
    static constexpr Cards of_value(int value) { return {0xFull << 4 * (value - 1)}; }

    int size() const { return __builtin_popcountll(bits); }
    bool empty() const { return bits == 0; }
    bool has(Card card) const { return bits >> card & 1; }
    Card first() const { return __builtin_ctzll(bits); }

    bool operator==(Cards other) const { return bits == other.bits; }
    Cards operator|(Cards other) const { return {bits | other.bits}; }
    Cards operator&(Cards other) const { return {bits & other.bits}; }
    Cards operator-(Cards other) const { return {bits & ~other.bits}; }
    void operator|=(Cards other) { bits |= other.bits; }
    void operator-=(Cards other) { bits &= ~other.bits; }

    struct Iterator {
        std::uint64_t left;
        Card operator*() const { return Cards{left}.first(); }
        void operator++() { left &= left - 1; }
        bool operator!=(Iterator other) const { return left != other.left; }
    };
    Iterator begin() const { return {bits}; }
    Iterator end() const { return {0}; }
};

constexpr Cards DECK{0xFF'FFFF'FFFF}, DENARI{0x11'1111'1111};

struct Rules {
    bool take_all, figure_sums, must_capture;
    int hand_size, target;
};

// A card, with the table cards that it takes.
struct Move {
    Card card;
    Cards captured;
};

// A move that a seat has made.
struct Play {
    int seat;
    Move move;
    bool scopa;
};

using BySide = std::array<int, 2>;

// All that the seat to move may know.
struct View {
    int seat, dealer;
    BySide score;
    Cards hand, table;
    Rules rules;
    std::vector<Play> plays;
    std::vector<Move> legal;
};

// Adds to `found` each way to extend `chosen` with cards whose values add up to `total`.
inline void find_sums(int total, Cards cards, Cards chosen, std::vector<Cards>& found) {
    for (Card card : cards) {
        if (value(card) > total) break;
        cards -= Cards::of(card);
        if (value(card) == total) found.push_back(chosen | Cards::of(card));
        else find_sums(total - value(card), cards, chosen | Cards::of(card), found);
    }
}

// More cards win, then more denari, then the first card in which the two differ.
inline bool beats(Cards one, Cards other) {
    if (int lead = one.size() - other.size()) return lead > 0;
    if (int lead = (one & DENARI).size() - (other & DENARI).size()) return lead > 0;
    return !(one == other) && (one - other).first() < (other - one).first();
}

// The best that `taken` can become, by adding separate sums from index `from` on.
inline Cards best_union(const std::vector<Cards>& sums, std::size_t from, Cards taken) {
    Cards best = taken;
    for (std::size_t i = from; i < sums.size(); ++i) {
        if (!(sums[i] & taken).empty()) continue;
        const Cards more = best_union(sums, i + 1, taken | sums[i]);
        if (beats(more, best)) best = more;
    }
    return best;
}

// Each set of table cards that `card` may take. With none, it would stay on the table.
inline std::vector<Cards> captures(Card card, Cards table, const Rules& rules) {
    const Cards equals = table & Cards::of_value(value(card));
    std::vector<Cards> found;
    if (!equals.empty() && !rules.take_all) {
        for (Card equal : equals) found.push_back(Cards::of(equal));
        return found;
    }
    if (value(card) <= 7 || rules.figure_sums) find_sums(value(card), table - equals, {}, found);
    if (!rules.take_all || (equals.empty() && found.empty())) return found;
    return {best_union(found, 0, equals)};
}

inline std::vector<Move> legal_moves(Cards hand, Cards table, const Rules& rules) {
    std::vector<Move> moves;
    Cards discards;
    for (Card card : hand) {
        const std::vector<Cards> choices = captures(card, table, rules);
        if (choices.empty()) discards |= Cards::of(card);
        for (Cards captured : choices) moves.push_back({card, captured});
    }
    if (moves.empty() || !rules.must_capture) {
        for (Card card : discards) moves.push_back({card, {}});
    }
    return moves;
}

// A deal with every hand showing. It is small: copy it to try a move.
struct Position {
    int turn = 0;
    std::array<Cards, 4> hands{};
    Cards table;
    std::array<Cards, 2> piles{};
    BySide scope{};
    std::optional<int> last_capturer;

    bool is_over() const { return hands[turn].empty(); }

    // Makes a legal move for the seat whose turn it is.
    void play(Move move) {
        const int seat = turn;
        turn = (seat + 1) % 4;
        hands[seat] -= Cards::of(move.card);
        if (move.captured.empty()) {
            table |= Cards::of(move.card);
        } else {
            table -= move.captured;
            piles[seat % 2] |= move.captured | Cards::of(move.card);
            last_capturer = seat;
        }
        if (is_over()) {
            piles[last_capturer.value() % 2] |= table;
            table = {};
        } else if (table.empty()) {
            ++scope[seat % 2];
        }
    }
};

// The sum of the pile's best card in each suit, or 0 if it lacks a suit.
inline int primiera(Cards pile) {
    constexpr int BY_VALUE[] = {0, 16, 12, 13, 14, 15, 18, 21, 10, 10, 10};
    std::array<int, 4> best{};
    for (Card card : pile) best[card % 4] = std::max(best[card % 4], BY_VALUE[value(card)]);
    if (std::count(best.begin(), best.end(), 0)) return 0;
    return best[0] + best[1] + best[2] + best[3];
}

// Each side's points for a deal: carte, denari, settebello, primiera and scope.
inline BySide points(const std::array<Cards, 2>& piles, BySide scope) {
    BySide total = scope;
    const auto award = [&](int first, int second) {
        if (first != second) ++total[first > second ? 0 : 1];
    };
    award(piles[0].size(), piles[1].size());
    award((piles[0] & DENARI).size(), (piles[1] & DENARI).size());
    award(piles[0].has(SETTEBELLO), piles[1].has(SETTEBELLO));
    award(primiera(piles[0]), primiera(piles[1]));
    return total;
}

// The side that has won with this score after a deal, if play doesn't go on.
inline std::optional<int> winner(BySide score, const Rules& rules) {
    if (score[0] == score[1] || std::max(score[0], score[1]) < rules.target) return std::nullopt;
    return score[0] > score[1] ? 0 : 1;
}

// Deals the cards that a view hides. Every deal that fits the view is equally likely.
class Sampler {
public:
    explicit Sampler(const View& view) {
        known_.turn = view.seat;
        known_.hands[view.seat] = view.hand;
        known_.table = view.table;
        sizes_.fill(view.rules.hand_size);
        for (const auto& [seat, move, scopa] : view.plays) {
            --sizes_[seat];
            if (move.captured.empty()) continue;
            known_.piles[seat % 2] |= move.captured | Cards::of(move.card);
            known_.scope[seat % 2] += scopa;
            known_.last_capturer = seat;
        }
        sizes_[view.seat] = 0;
        unseen_ = DECK - view.hand - view.table - known_.piles[0] - known_.piles[1];
        if (view.rules.must_capture) rule_out_captures(view);
    }

    // A position that the seat might be in.
    Position sample(std::mt19937_64& random) {
        Position position = known_;
        Sizes sizes = sizes_;
        Cards left = unseen_;
        for (Card card : unseen_) {
            auto drawn = std::uniform_int_distribution<Count>(0, deals(left, sizes) - 1)(random);
            int seat = 0;
            while ((drawn -= deals_giving_first(seat, left, sizes)) >= 0) ++seat;
            position.hands[seat] |= Cards::of(card);
            left -= Cards::of(card);
            --sizes[seat];
        }
        return position;
    }

private:
    using Sizes = std::array<int, 4>;
    using Count = std::int64_t;

    // A seat that had to capture, and didn't, holds no card that could have.
    void rule_out_captures(const View& view) {
        Cards table = view.table;
        for (auto play = view.plays.rbegin(); play != view.plays.rend(); ++play) {
            table = (table - Cards::of(play->move.card)) | play->move.captured;
            if (!play->move.captured.empty()) continue;
            for (Card card : unseen_) {
                if (captures(card, table, view.rules).empty()) continue;
                ruled_out_[play->seat] |= Cards::of(card);
            }
        }
    }

    // How many ways there are to deal `left`, the last of the unseen cards, in hands of `sizes`.
    Count deals(Cards left, Sizes sizes) {
        if (left.empty()) return 1;
        Count& count = counts_[((sizes[0] * 11 + sizes[1]) * 11 + sizes[2]) * 11 + sizes[3]];
        if (count < 0) {
            count = 0;
            for (int seat = 0; seat < 4; ++seat) count += deals_giving_first(seat, left, sizes);
        }
        return count;
    }

    // How many of those give the first card to `seat`.
    Count deals_giving_first(int seat, Cards left, Sizes sizes) {
        if (sizes[seat] == 0 || ruled_out_[seat].has(left.first())) return 0;
        --sizes[seat];
        return deals(left - Cards::of(left.first()), sizes);
    }

    Position known_;  // With the other three hands empty.
    Cards unseen_;
    Sizes sizes_;  // How many unseen cards each seat holds.
    std::array<Cards, 4> ruled_out_{};
    std::vector<Count> counts_ = std::vector<Count>(11 * 11 * 11 * 11, -1);  // -1 until counted.
};
