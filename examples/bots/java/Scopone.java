import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.random.RandomGenerator;

/**
 * The rules of Scopone Scientifico, under every switch. Seats are 0 to 3; a side is seat % 2.
 *
 * <p>A card is an int: its index in deck order, from 0 (AD) to 39 (KB). A set of cards is a long,
 * with a bit for each.
 */
final class Scopone {
    static final int SETTEBELLO = 24;
    static final long DECK = 0xFF_FFFF_FFFFL;
    static final long DENARI = 0x11_1111_1111L;

    private static final String RANKS = "A234567JQK";
    private static final String SUITS = "DCSB";
    private static final int[] PRIMIERA_BY_VALUE = {0, 16, 12, 13, 14, 15, 18, 21, 10, 10, 10};

    private Scopone() {}

    record Rules(boolean takeAll, boolean figureSums, boolean mustCapture,
            int handSize, int target) {}

    /** A card, with the table cards that it takes. */
    record Move(int card, long captured) {}

    /** A move that a seat has made. */
    record Play(int seat, int card, long captured, boolean scopa) {}

    /** All that the seat to move may know. */
    record View(int seat, int dealer, int[] score, long hand, long table, Rules rules,
            List<Play> plays, List<Move> legal) {}

    static int parseCard(String name) {
        return 4 * RANKS.indexOf(name.charAt(0)) + SUITS.indexOf(name.charAt(1));
    }

    static String cardName(int card) {
        return "" + RANKS.charAt(card / 4) + SUITS.charAt(card % 4);
    }

    static int value(int card) {
        return card / 4 + 1;
    }

    static long setOf(int card) {
        return 1L << card;
    }

    static long ofValue(int value) {
        return 0xFL << 4 * (value - 1);
    }

    static boolean has(long cards, int card) {
        return (cards & setOf(card)) != 0;
    }

    static int first(long cards) {
        return Long.numberOfTrailingZeros(cards);
    }

    static long rest(long cards) {
        return cards & (cards - 1);
    }

    /** The cards of a set, in deck order. */
    static int[] each(long cards) {
        var list = new int[Long.bitCount(cards)];
        for (int i = 0; cards != 0; cards = rest(cards)) list[i++] = first(cards);
        return list;
    }

    /** Adds to found each way to extend chosen with cards whose values add up to total. */
    private static void findSums(int total, long cards, long chosen, List<Long> found) {
        for (; cards != 0 && value(first(cards)) <= total; cards = rest(cards)) {
            int card = first(cards);
            if (value(card) == total) found.add(chosen | setOf(card));
            else findSums(total - value(card), rest(cards), chosen | setOf(card), found);
        }
    }

    /** More cards win, then more denari, then the first card in which the two differ. */
    private static boolean beats(long one, long other) {
        int lead = Long.bitCount(one) - Long.bitCount(other);
        if (lead == 0) lead = Long.bitCount(one & DENARI) - Long.bitCount(other & DENARI);
        return lead != 0 ? lead > 0 : first(one & ~other) < first(other & ~one);
    }

    /** The best that taken can become, by adding separate sums from this index on. */
    private static long bestUnion(List<Long> sums, int from, long taken) {
        long best = taken;
        for (int i = from; i < sums.size(); i++) {
            if ((sums.get(i) & taken) != 0) continue;
            long more = bestUnion(sums, i + 1, taken | sums.get(i));
            if (beats(more, best)) best = more;
        }
        return best;
    }

    /** Each set of table cards that a card may take. With none, it would stay on the table. */
    static List<Long> captures(int card, long table, Rules rules) {
        long equals = table & ofValue(value(card));
        var found = new ArrayList<Long>();
        if (equals != 0 && !rules.takeAll()) {
            for (int equal : each(equals)) found.add(setOf(equal));
            return found;
        }
        boolean takesSums = value(card) <= 7 || rules.figureSums();
        if (takesSums) findSums(value(card), table & ~equals, 0, found);
        if (!rules.takeAll() || (equals == 0 && found.isEmpty())) return found;
        return List.of(bestUnion(found, 0, equals));
    }

    static List<Move> legalMoves(long hand, long table, Rules rules) {
        var moves = new ArrayList<Move>();
        long discards = 0;
        for (int card : each(hand)) {
            List<Long> choices = captures(card, table, rules);
            if (choices.isEmpty()) discards |= setOf(card);
            for (long captured : choices) moves.add(new Move(card, captured));
        }
        if (moves.isEmpty() || !rules.mustCapture()) {
            for (int card : each(discards)) moves.add(new Move(card, 0));
        }
        return moves;
    }

    /** A deal with every hand showing. Copy it to try a move. */
    static final class Position {
        int turn;
        long[] hands = new long[4];
        long table;
        long[] piles = new long[2];
        int[] scope = new int[2];
        /** A seat; null before the first capture. */
        Integer lastCapturer;

        Position copy() {
            var copy = new Position();
            copy.turn = turn;
            copy.hands = hands.clone();
            copy.table = table;
            copy.piles = piles.clone();
            copy.scope = scope.clone();
            copy.lastCapturer = lastCapturer;
            return copy;
        }

        boolean isOver() {
            return hands[turn] == 0;
        }

        /** Makes a legal move for the seat whose turn it is. */
        void play(Move move) {
            int seat = turn;
            turn = (seat + 1) % 4;
            hands[seat] &= ~setOf(move.card());
            if (move.captured() == 0) {
                table |= setOf(move.card());
            } else {
                table &= ~move.captured();
                piles[seat % 2] |= move.captured() | setOf(move.card());
                lastCapturer = seat;
            }
            if (isOver()) {
                piles[lastCapturer % 2] |= table;
                table = 0;
            } else if (table == 0) {
                scope[seat % 2]++;
            }
        }
    }

    /** The sum of the pile's best card in each suit, or 0 if it lacks a suit. */
    static int primiera(long pile) {
        var best = new int[4];
        for (int card : each(pile)) {
            best[card % 4] = Math.max(best[card % 4], PRIMIERA_BY_VALUE[value(card)]);
        }
        int total = 0;
        for (int worth : best) {
            if (worth == 0) return 0;
            total += worth;
        }
        return total;
    }

    /** Each side's points for a deal: carte, denari, settebello, primiera and scope. */
    static int[] points(long[] piles, int[] scope) {
        int[] total = scope.clone();
        award(total, Long.bitCount(piles[0]), Long.bitCount(piles[1]));
        award(total, Long.bitCount(piles[0] & DENARI), Long.bitCount(piles[1] & DENARI));
        award(total, piles[0] & setOf(SETTEBELLO), piles[1] & setOf(SETTEBELLO));
        award(total, primiera(piles[0]), primiera(piles[1]));
        return total;
    }

    private static void award(int[] total, long first, long second) {
        if (first != second) total[first > second ? 0 : 1]++;
    }

    /** The side that has won with this score after a deal, if play doesn't go on. */
    static OptionalInt winner(int[] score, Rules rules) {
        int side = score[0] > score[1] ? 0 : 1;
        boolean over = score[side] >= rules.target() && score[0] != score[1];
        return over ? OptionalInt.of(side) : OptionalInt.empty();
    }

    /** Deals the cards that a view hides. Every deal that fits the view is equally likely. */
    static final class Sampler {
        /** With the other three hands empty. */
        private final Position known = new Position();
        private final long unseen;
        /** How many unseen cards each seat holds. */
        private final int[] hiddenSizes = new int[4];
        private final long[] ruledOut = new long[4];
        /** By the four hands' sizes; -1 until counted. */
        private final long[] counts = new long[11 * 11 * 11 * 11];

        Sampler(View view) {
            known.turn = view.seat();
            known.hands[view.seat()] = view.hand();
            known.table = view.table();
            Arrays.fill(counts, -1);
            Arrays.fill(hiddenSizes, view.rules().handSize());
            for (Play play : view.plays()) {
                hiddenSizes[play.seat()]--;
                if (play.captured() == 0) continue;
                known.piles[play.seat() % 2] |= play.captured() | setOf(play.card());
                if (play.scopa()) known.scope[play.seat() % 2]++;
                known.lastCapturer = play.seat();
            }
            hiddenSizes[view.seat()] = 0;
            unseen = DECK & ~(view.hand() | view.table() | known.piles[0] | known.piles[1]);
            if (view.rules().mustCapture()) ruleOutCaptures(view);
        }

        /** A position that the seat might be in. */
        Position sample(RandomGenerator random) {
            Position position = known.copy();
            int[] sizes = hiddenSizes.clone();
            for (long left = unseen; left != 0; left = rest(left)) {
                long drawn = random.nextLong(deals(left, sizes));
                int seat = 0;
                while ((drawn -= dealsGivingFirst(seat, left, sizes)) >= 0) seat++;
                position.hands[seat] |= setOf(first(left));
                sizes[seat]--;
            }
            return position;
        }

        /** A seat that had to capture, and didn't, holds no card that could have. */
        private void ruleOutCaptures(View view) {
            long table = view.table();
            for (int i = view.plays().size() - 1; i >= 0; i--) {
                Play play = view.plays().get(i);
                table = (table & ~setOf(play.card())) | play.captured();
                if (play.captured() != 0) continue;
                for (int card : each(unseen)) {
                    if (captures(card, table, view.rules()).isEmpty()) continue;
                    ruledOut[play.seat()] |= setOf(card);
                }
            }
        }

        /** How many ways there are to deal the last of the unseen cards in hands of these sizes. */
        private long deals(long left, int[] sizes) {
            if (left == 0) return 1;
            int key = ((sizes[0] * 11 + sizes[1]) * 11 + sizes[2]) * 11 + sizes[3];
            if (counts[key] < 0) {
                counts[key] = 0;
                for (int seat = 0; seat < 4; seat++) {
                    counts[key] += dealsGivingFirst(seat, left, sizes);
                }
            }
            return counts[key];
        }

        /** How many of those give the first card to this seat. */
        private long dealsGivingFirst(int seat, long left, int[] sizes) {
            if (sizes[seat] == 0 || has(ruledOut[seat], first(left))) return 0;
            int[] smaller = sizes.clone();
            smaller[seat]--;
            return deals(rest(left), smaller);
        }
    }
}
