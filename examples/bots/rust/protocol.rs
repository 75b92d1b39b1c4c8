//! The arena's messages: turns for the bot, or with --engine, questions for rules.rs.

use std::time::Duration;
use std::{array, env, io};

use crate::json::{self, Json};
use crate::rules::{points, Card, Cards, Move, Play, Position, Random, Rules, Sampler, View};

fn read_card(name: &Json) -> Card {
    Card::parse(name.string()).expect("a card's name")
}

fn read_cards(names: &Json) -> Cards {
    names.items().iter().map(read_card).collect()
}

fn read_sets<const N: usize>(json: &Json) -> [Cards; N] {
    array::from_fn(|i| read_cards(&json.items()[i]))
}

fn read_pair(json: &Json) -> [i32; 2] {
    array::from_fn(|side| json.items()[side].integer() as i32)
}

fn read_move(json: &Json) -> Move {
    let (card, captured) = (read_card(&json["card"]), read_cards(&json["captured"]));
    Move { card, captured }
}

fn read_play(json: &Json) -> Play {
    Play {
        seat: json["seat"].integer() as usize,
        card: read_card(&json["card"]),
        captured: read_cards(&json["captured"]),
        scopa: json["scopa"].is_true(),
    }
}

fn read_rules(json: &Json) -> Rules {
    Rules {
        take_all: json["take_all"].is_true(),
        figure_sums: json["figure_sums"].is_true(),
        must_capture: json["must_capture"].is_true(),
        hand_size: json["hand_size"].integer() as usize,
        target: json["target"].integer() as i32,
    }
}

fn read_view(json: &Json) -> View {
    View {
        seat: json["seat"].integer() as usize,
        dealer: json["dealer"].integer() as usize,
        score: read_pair(&json["score"]),
        hand: read_cards(&json["hand"]),
        table: read_cards(&json["table"]),
        rules: read_rules(&json["rules"]),
        plays: json["plays"].items().iter().map(read_play).collect(),
        legal: json["legal"].items().iter().map(read_move).collect(),
    }
}

fn read_position(json: &Json) -> Position {
    let last = &json["last_capturer"];
    Position {
        turn: json["turn"].integer() as usize,
        hands: read_sets(&json["hands"]),
        table: read_cards(&json["table"]),
        piles: read_sets(&json["piles"]),
        scope: read_pair(&json["scope"]),
        last_capturer: (*last != Json::Null).then(|| last.integer() as usize),
    }
}

fn write_list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", Vec::from_iter(items).join(","))
}

fn write_cards(cards: Cards) -> String {
    write_list(cards.iter().map(|card| format!("\"{card}\"")))
}

fn write_option(number: Option<usize>) -> String {
    number.map_or("null".into(), |number| number.to_string())
}

fn move_fields(Move { card, captured }: Move) -> String {
    format!(r#""card":"{card}","captured":{}"#, write_cards(captured))
}

fn write_position(position: Position) -> String {
    format!(
        r#"{{"turn":{},"hands":{},"table":{},"piles":{},"scope":{:?},"last_capturer":{}}}"#,
        position.turn,
        write_list(position.hands.map(write_cards)),
        write_cards(position.table),
        write_list(position.piles.map(write_cards)),
        position.scope,
        write_option(position.last_capturer),
    )
}

/// Answers a question from `arena check --engine`.
fn answer(question: &Json) -> String {
    let rules = || read_rules(&question["rules"]);
    match question["ask"].string() {
        "legal" => {
            let [hand, table] = ["hand", "table"].map(|name| read_cards(&question[name]));
            let moves = rules().legal_moves(hand, table).into_iter();
            write_list(moves.map(|each| format!("{{{}}}", move_fields(each))))
        }
        "play" => {
            let position = read_position(&question["position"]);
            write_position(position.after(read_move(&question["move"])))
        }
        "points" => {
            let won = points(read_sets(&question["piles"]), read_pair(&question["scope"]));
            format!("{won:?}")
        }
        "winner" => write_option(rules().winner(read_pair(&question["score"]))),
        "sample" => {
            let mut sampler = Sampler::new(&read_view(&question["view"]));
            write_position(sampler.sample(&mut Random::from_entropy()))
        }
        _ => r#""unsupported""#.into(),
    }
}

/// Calls `play` for each turn, until stdin ends. Stdout is flushed at the end of each line.
pub fn run(mut play: impl FnMut(&View, Duration) -> Move) -> io::Result<()> {
    let as_engine = env::args().any(|argument| argument == "--engine");
    if !as_engine {
        println!(r#"{{"ready":{{}}}}"#);
    }
    for line in io::stdin().lines() {
        let message = json::parse(&line?).expect("each line is JSON");
        let turn = &message["turn"];
        if as_engine {
            println!("{}", answer(&message));
        } else if *turn != Json::Null {
            let allowed = Duration::from_millis(turn["move_ms"].integer() as u64);
            let chosen = move_fields(play(&read_view(&turn["view"]), allowed));
            println!(r#"{{"reply":{{"id":{},{chosen}}}}}"#, turn["id"].integer());
        }
    }
    Ok(())
}
