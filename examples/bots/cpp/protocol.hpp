// The arena's messages: turns for the bot, or with --engine, questions for rules.hpp.
#pragma once

#include <iostream>
#include <string>

#include "json.hpp"
#include "rules.hpp"

namespace protocol {

inline Cards read_cards(const Json& names) {
    Cards cards;
    for (const Json& name : names.items) cards |= Cards::of(parse_card(name.string));
    return cards;
}

template <std::size_t N>
std::array<Cards, N> read_sets(const Json& json) {
    std::array<Cards, N> sets;
    for (std::size_t i = 0; i < N; ++i) sets[i] = read_cards(json.items.at(i));
    return sets;
}

inline BySide read_pair(const Json& json) {
    return {json.items.at(0).integer(), json.items.at(1).integer()};
}

inline Move read_move(const Json& json) {
    return {parse_card(json["card"].string), read_cards(json["captured"])};
}

inline Rules read_rules(const Json& json) {
    return {json["take_all"].boolean, json["figure_sums"].boolean, json["must_capture"].boolean,
            json["hand_size"].integer(), json["target"].integer()};
}

inline View read_view(const Json& json) {
    View view{json["seat"].integer(), json["dealer"].integer(), read_pair(json["score"]),
              read_cards(json["hand"]), read_cards(json["table"]), read_rules(json["rules"]),
              {}, {}};
    for (const Json& play : json["plays"].items) {
        view.plays.push_back({play["seat"].integer(), read_move(play), play["scopa"].boolean});
    }
    for (const Json& move : json["legal"].items) view.legal.push_back(read_move(move));
    return view;
}

inline Position read_position(const Json& json) {
    Position position{json["turn"].integer(), read_sets<4>(json["hands"]),
                      read_cards(json["table"]), read_sets<2>(json["piles"]),
                      read_pair(json["scope"]), std::nullopt};
    if (!json["last_capturer"].null) position.last_capturer = json["last_capturer"].integer();
    return position;
}

template <class Items, class Writer>
std::string write_list(const Items& items, Writer write) {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : ",") + write(item);
    return "[" + text + "]";
}

inline std::string write_number(std::optional<int> number) {
    return number ? std::to_string(*number) : "null";
}

inline std::string write_card(Card card) { return '"' + card_name(card) + '"'; }

inline std::string write_cards(Cards cards) { return write_list(cards, write_card); }

inline std::string move_fields(Move move) {
    return R"("card":)" + write_card(move.card) + R"(,"captured":)" + write_cards(move.captured);
}

inline std::string write_position(const Position& position) {
    return R"({"turn":)" + write_number(position.turn) +
           R"(,"hands":)" + write_list(position.hands, write_cards) +
           R"(,"table":)" + write_cards(position.table) +
           R"(,"piles":)" + write_list(position.piles, write_cards) +
           R"(,"scope":)" + write_list(position.scope, write_number) +
           R"(,"last_capturer":)" + write_number(position.last_capturer) + "}";
}

// Answers a question from `arena check --engine`.
inline std::string answer(const Json& question) {
    const std::string& ask = question["ask"].string;
    const Rules rules = read_rules(question["rules"]);
    if (ask == "legal") {
        const Cards hand = read_cards(question["hand"]), table = read_cards(question["table"]);
        return write_list(legal_moves(hand, table, rules),
                          [](Move move) { return "{" + move_fields(move) + "}"; });
    }
    if (ask == "play") {
        Position position = read_position(question["position"]);
        position.play(read_move(question["move"]));
        return write_position(position);
    }
    if (ask == "points") {
        const BySide won = points(read_sets<2>(question["piles"]), read_pair(question["scope"]));
        return write_list(won, write_number);
    }
    if (ask == "winner") return write_number(winner(read_pair(question["score"]), rules));
    if (ask == "sample") {
        static std::mt19937_64 random;
        return write_position(Sampler(read_view(question["view"])).sample(random));
    }
    return R"("unsupported")";
}

// endl flushes; without that, the arena would wait in vain.
inline void send(const std::string& line) { std::cout << line << std::endl; }

// Calls `play` for each turn, until stdin ends.
inline void run(int argc, char** argv, Move play(const View& view, int move_ms)) {
    const bool as_engine = argc > 1 && std::string(argv[argc - 1]) == "--engine";
    std::ios::sync_with_stdio(false);
    if (!as_engine) send(R"({"ready":{}})");
    for (std::string line; std::getline(std::cin, line);) {
        const Json message = JsonReader(line).value();
        if (as_engine) {
            send(answer(message));
        } else if (const Json& turn = message["turn"]; !turn.null) {
            const Move move = play(read_view(turn["view"]), turn["move_ms"].integer());
            const std::string id = write_number(turn["id"].integer());
            send(R"({"reply":{"id":)" + id + "," + move_fields(move) + "}}");
        }
    }
}

}  // namespace protocol
