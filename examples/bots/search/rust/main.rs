//! A Monte Carlo bot. Edit `play`. Print with `eprintln!`: stdout carries the protocol.

pub mod json;
pub mod protocol;
pub mod rules;

use std::time::{Duration, Instant};

use rules::{points, Card, Cards, Move, Position, Random, Rules, Sampler, View, DENARI};

/// The rest of a move's time is a reserve against a busy machine.
const THINKING_SHARE: f64 = 0.6;
const SCOPA_WORTH: i32 = 20;

/// Tries every legal move on the same sampled deals, and returns the one that leads by most.
fn play(view: &View, allowed: Duration, random: &mut Random) -> Move {
    if let [forced] = view.legal[..] {
        return forced;
    }
    let deadline = Instant::now() + allowed.mul_f64(THINKING_SHARE);
    let mut sampler = Sampler::new(view);
    let side = view.seat % 2;
    let mut leads: Vec<(Move, i64)> = view.legal.iter().map(|&each| (each, 0)).collect();
    loop {
        let position = sampler.sample(random);
        for (each, lead) in &mut leads {
            let won = play_out(position.after(*each), &view.rules, random);
            *lead += i64::from(won[side] - won[1 - side]);
        }
        if Instant::now() >= deadline {
            let best = leads.into_iter().max_by_key(|&(_, lead)| lead);
            return best.expect("a turn always has a legal move").0;
        }
    }
}

/// Each side's points if every seat plays greedily from here on, and breaks ties at random.
fn play_out(mut position: Position, rules: &Rules, random: &mut Random) -> [i32; 2] {
    loop {
        let legal = rules.legal_moves(position.hands[position.turn], position.table);
        let rating = |each: &Move| (gain(*each, &position, rules), random.below(1024));
        match legal.into_iter().max_by_key(rating) {
            Some(best) => position = position.after(best),
            None => return points(position.piles, position.scope),
        }
    }
}

/// What a move wins or lays down, less a scopa if the next seat holds the total that it leaves.
fn gain(Move { card, captured }: Move, position: &Position, rules: &Rules) -> i32 {
    let (won, table) = if captured.is_empty() {
        (-worth(card), position.table | Cards::of(card))
    } else {
        let taken: i32 = captured.iter().map(worth).sum();
        (worth(card) + taken, position.table - captured)
    };
    let next_hand = position.hands[(position.turn + 1) % 4];
    let reach = if rules.figure_sums { 10 } else { 7 };
    match table.iter().map(Card::value).sum() {
        0 => won + SCOPA_WORTH,
        total if total > reach || (next_hand & Cards::of_value(total)).is_empty() => won,
        _ => won - SCOPA_WORTH,
    }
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
    let mut random = Random::from_entropy();
    protocol::run(|view, allowed| play(view, allowed, &mut random))
}
