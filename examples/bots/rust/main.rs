//! A Scopone bot. Edit `play`. Print with `eprintln!`: stdout carries the protocol.

pub mod json;
pub mod protocol;
pub mod rules;

use std::time::Duration;

use rules::{Card, Move, View, DENARI};

/// Returns one of `view.legal`, within the time allowed.
fn play(view: &View, _allowed: Duration) -> Move {
    let best = view.legal.iter().max_by_key(|&&each| gain(each, view));
    *best.expect("a turn always has a legal move")
}

/// What a move wins, or else what it leaves for the others to take.
fn gain(Move { card, captured }: Move, view: &View) -> i32 {
    if captured.is_empty() {
        return -worth(card);
    }
    let scopa = if captured == view.table { 10 } else { 0 };
    scopa + worth(card) + captured.iter().map(worth).sum::<i32>()
}

/// Every card counts; denari and sevens count more, and the settebello most.
fn worth(card: Card) -> i32 {
    match (card.value(), DENARI.contains(card)) {
        (7, true) => 10,
        (7, false) => 3,
        (_, true) => 2,
        (_, false) => 1,
    }
}

fn main() -> std::io::Result<()> {
    protocol::run(play)
}
