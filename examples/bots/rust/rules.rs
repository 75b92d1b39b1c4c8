//! The rules of Scopone Scientifico, under every switch. Seats are 0 to 3; a side is `seat % 2`.

use std::cmp::Ordering;
use std::collections::hash_map::{HashMap, RandomState};
use std::hash::{BuildHasher, Hasher};
use std::{fmt, iter, ops};

const RANKS: &str = "A234567JQK";
const SUITS: &str = "DCSB";

pub const SETTEBELLO: Card = Card(24);
pub const DECK: Cards = Cards(0xFF_FFFF_FFFF);
pub const DENARI: Cards = Cards(0x11_1111_1111);

/// An index in deck order, from 0 (AD) to 39 (KB).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Card(pub usize);

impl Card {
    /// Reads a name such as "7D".
    pub fn parse(name: &str) -> Option<Card> {
        let (rank, suit) = (name.get(0..1)?, name.get(1..2)?);
        Some(Card(4 * RANKS.find(rank)? + SUITS.find(suit)?))
    }

    pub fn value(self) -> usize {
        self.0 / 4 + 1
    }

    pub fn suit(self) -> usize {
        self.0 % 4
    }
}

impl fmt::Display for Card {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (rank, suit) = (self.0 / 4, self.suit());
        write!(out, "{}{}", &RANKS[rank..=rank], &SUITS[suit..=suit])
    }
}

/// A set, with a bit for each card: `|` is union, `&` intersection and `-` difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cards(pub u64);

impl Cards {
    pub const NONE: Cards = Cards(0);

    pub fn of(card: Card) -> Cards {
        Cards(1 << card.0)
    }

    pub fn of_value(value: usize) -> Cards {
        Cards(0xF << (4 * (value - 1)))
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, card: Card) -> bool {
        self.0 >> card.0 & 1 == 1
    }

    /// Takes out the first card in deck order.
    pub fn pop(&mut self) -> Option<Card> {
        let card = Card(self.0.trailing_zeros() as usize);
        self.0 &= self.0.checked_sub(1)?;
        Some(card)
    }

    pub fn iter(mut self) -> impl Iterator<Item = Card> {
        iter::from_fn(move || self.pop())
    }
}

impl FromIterator<Card> for Cards {
    fn from_iter<I: IntoIterator<Item = Card>>(cards: I) -> Cards {
        Cards(cards.into_iter().fold(0, |bits, card| bits | 1 << card.0))
    }
}

impl ops::BitOr for Cards {
    type Output = Cards;
    fn bitor(self, other: Cards) -> Cards {
        Cards(self.0 | other.0)
    }
}

impl ops::BitAnd for Cards {
    type Output = Cards;
    fn bitand(self, other: Cards) -> Cards {
        Cards(self.0 & other.0)
    }
}

impl ops::Sub for Cards {
    type Output = Cards;
    fn sub(self, other: Cards) -> Cards {
        Cards(self.0 & !other.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub take_all: bool,
    pub figure_sums: bool,
    pub must_capture: bool,
    pub hand_size: usize,
    pub target: i32,
}

/// A card, with the table cards that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub card: Card,
    pub captured: Cards,
}

/// A move that a seat has made.
#[derive(Clone, Copy, Debug)]
pub struct Play {
    pub seat: usize,
    pub card: Card,
    pub captured: Cards,
    pub scopa: bool,
}

/// All that the seat to move may know.
#[derive(Clone, Debug)]
pub struct View {
    pub seat: usize,
    pub dealer: usize,
    pub score: [i32; 2],
    pub hand: Cards,
    pub table: Cards,
    pub rules: Rules,
    pub plays: Vec<Play>,
    pub legal: Vec<Move>,
}

/// Adds to `found` each way to extend `chosen` with cards whose values add up to `total`.
fn find_sums(total: usize, mut cards: Cards, chosen: Cards, found: &mut Vec<Cards>) {
    while let Some(card) = cards.pop() {
        let with_card = chosen | Cards::of(card);
        match card.value().cmp(&total) {
            Ordering::Less => find_sums(total - card.value(), cards, with_card, found),
            Ordering::Equal => found.push(with_card),
            Ordering::Greater => break,
        }
    }
}

/// The best that `taken` can become by adding separate sums: the most cards, then the most denari,
/// then the first card in which two candidates differ.
fn best_union(sums: &[Cards], taken: Cards) -> Cards {
    (0..sums.len())
        .filter(|&i| (sums[i] & taken).is_empty())
        .map(|i| best_union(&sums[i + 1..], taken | sums[i]))
        .max_by_key(|&set| (set.len(), (set & DENARI).len(), set.0.reverse_bits()))
        .unwrap_or(taken)
}

impl Rules {
    /// Each set of table cards that `card` may take. With none, it would stay on the table.
    pub fn captures(&self, card: Card, table: Cards) -> Vec<Cards> {
        let equals = table & Cards::of_value(card.value());
        if !equals.is_empty() && !self.take_all {
            return equals.iter().map(Cards::of).collect();
        }
        let mut sums = Vec::new();
        if card.value() <= 7 || self.figure_sums {
            find_sums(card.value(), table - equals, Cards::NONE, &mut sums);
        }
        if !self.take_all || (equals.is_empty() && sums.is_empty()) {
            return sums;
        }
        vec![best_union(&sums, equals)]
    }

    pub fn legal_moves(&self, hand: Cards, table: Cards) -> Vec<Move> {
        let mut moves = Vec::with_capacity(hand.len());
        for card in hand.iter() {
            let choices = self.captures(card, table);
            if choices.is_empty() {
                let captured = Cards::NONE;
                moves.push(Move { card, captured });
            }
            moves.extend(choices.into_iter().map(|captured| Move { card, captured }));
        }
        if self.must_capture && moves.iter().any(|each| !each.captured.is_empty()) {
            moves.retain(|each| !each.captured.is_empty());
        }
        moves
    }

    /// The side that has won with this score after a deal, or `None` if play goes on.
    pub fn winner(&self, score: [i32; 2]) -> Option<usize> {
        (0..2).find(|&side| score[side] >= self.target && score[side] > score[1 - side])
    }
}

/// A deal with every hand showing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    pub turn: usize,
    pub hands: [Cards; 4],
    pub table: Cards,
    pub piles: [Cards; 2],
    pub scope: [i32; 2],
    pub last_capturer: Option<usize>,
}

impl Position {
    pub fn is_over(&self) -> bool {
        self.hands[self.turn].is_empty()
    }

    /// The position after a legal move.
    pub fn after(mut self, Move { card, captured }: Move) -> Position {
        let (seat, played) = (self.turn, Cards::of(card));
        self.turn = (seat + 1) % 4;
        self.hands[seat] = self.hands[seat] - played;
        if captured.is_empty() {
            self.table = self.table | played;
        } else {
            self.table = self.table - captured;
            self.take(seat, captured | played);
        }
        if let (true, Some(last)) = (self.is_over(), self.last_capturer) {
            self.take(last, self.table);
            self.table = Cards::NONE;
        } else if self.table.is_empty() {
            self.scope[seat % 2] += 1;
        }
        self
    }

    fn take(&mut self, seat: usize, cards: Cards) {
        self.piles[seat % 2] = self.piles[seat % 2] | cards;
        self.last_capturer = Some(seat);
    }
}

/// The sum of the pile's best card in each suit, or `None` if it lacks a suit.
pub fn primiera(pile: Cards) -> Option<usize> {
    const BY_VALUE: [usize; 11] = [0, 16, 12, 13, 14, 15, 18, 21, 10, 10, 10];
    let mut best = [None; 4];
    for card in pile.iter() {
        best[card.suit()] = best[card.suit()].max(Some(BY_VALUE[card.value()]));
    }
    best.into_iter().sum()
}

/// Each side's points for a deal: carte, denari, settebello, primiera and scope.
pub fn points(piles: [Cards; 2], scope: [i32; 2]) -> [i32; 2] {
    let items = piles.map(|pile| {
        let (denari, settebello) = ((pile & DENARI).len(), pile.contains(SETTEBELLO) as usize);
        [pile.len(), denari, settebello, primiera(pile).unwrap_or(0)]
    });
    [0, 1].map(|side| {
        let won = (0..4).filter(|&item| items[side][item] > items[1 - side][item]);
        scope[side] + won.count() as i32
    })
}

/// Random numbers by SplitMix64: the standard library has no generator.
pub struct Random(pub u64);

impl Random {
    pub fn from_entropy() -> Random {
        Random(RandomState::new().build_hasher().finish())
    }

    /// A number from 0 to `limit - 1`.
    pub fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ mixed >> 31) % limit
    }
}

/// Deals the cards that a view hides. Every deal that fits the view is equally likely.
#[derive(Default)]
pub struct Sampler {
    /// With the other three hands empty.
    known: Position,
    unseen: Cards,
    /// How many unseen cards each seat holds.
    sizes: [usize; 4],
    ruled_out: [Cards; 4],
    counts: HashMap<[usize; 4], [u64; 4]>,
}

impl Sampler {
    pub fn new(view: &View) -> Sampler {
        let mut sampler = Sampler::default();
        let Sampler { known, sizes, .. } = &mut sampler;
        known.turn = view.seat;
        known.hands[view.seat] = view.hand;
        known.table = view.table;
        *sizes = [view.rules.hand_size; 4];
        for play in &view.plays {
            sizes[play.seat] -= 1;
            known.scope[play.seat % 2] += i32::from(play.scopa);
            if !play.captured.is_empty() {
                known.take(play.seat, play.captured | Cards::of(play.card));
            }
        }
        sizes[view.seat] = 0;
        sampler.unseen = DECK - view.hand - view.table - known.piles[0] - known.piles[1];
        if view.rules.must_capture {
            sampler.rule_out_captures(view);
        }
        sampler
    }

    /// A position that the seat might be in.
    pub fn sample(&mut self, random: &mut Random) -> Position {
        let (mut position, mut sizes, mut left) = (self.known, self.sizes, self.unseen);
        while let Some(card) = left.pop() {
            let weights = self.weights(card, left, sizes);
            let (mut seat, mut drawn) = (0, random.below(weights.iter().sum()));
            while drawn >= weights[seat] {
                drawn -= weights[seat];
                seat += 1;
            }
            position.hands[seat] = position.hands[seat] | Cards::of(card);
            sizes[seat] -= 1;
        }
        position
    }

    /// A seat that had to capture, and didn't, holds no card that could have.
    fn rule_out_captures(&mut self, view: &View) {
        let mut table = view.table;
        for play in view.plays.iter().rev() {
            table = (table - Cards::of(play.card)) | play.captured;
            if play.captured.is_empty() {
                let captures = |card: &Card| !view.rules.captures(*card, table).is_empty();
                let able = self.unseen.iter().filter(captures).collect();
                self.ruled_out[play.seat] = self.ruled_out[play.seat] | able;
            }
        }
    }

    /// For each seat, the ways to give it `card` and to deal the `later` ones, in hands of `sizes`.
    fn weights(&mut self, card: Card, mut later: Cards, sizes: [usize; 4]) -> [u64; 4] {
        if let Some(&weights) = self.counts.get(&sizes) {
            return weights;
        }
        let next = later.pop();
        let weights = [0, 1, 2, 3].map(|seat| {
            if sizes[seat] == 0 || self.ruled_out[seat].contains(card) {
                return 0;
            }
            let mut rest = sizes;
            rest[seat] -= 1;
            next.map_or(1, |next| self.weights(next, later, rest).iter().sum())
        });
        self.counts.insert(sizes, weights);
        weights
    }
}
