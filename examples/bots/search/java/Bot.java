import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntUnaryOperator;

/** A Monte Carlo bot. Edit {@code play}. Print to System.err: System.out carries the protocol. */
public class Bot {
    /** The rest of a move's time is a reserve against a busy machine. */
    static final double THINKING_SHARE = 0.6;
    static final int SCOPA_WORTH = 20;
    static final SplittableRandom RANDOM = new SplittableRandom();

    /** Tries every legal move on the same sampled deals, and returns the one that leads by most. */
    static Scopone.Move play(Scopone.View view, int moveMs) {
        List<Scopone.Move> legal = view.legal();
        if (legal.size() == 1) return legal.get(0);
        long startNs = System.nanoTime();
        var sampler = new Scopone.Sampler(view);
        int side = view.seat() % 2;
        var leads = new long[legal.size()];
        do {
            var position = sampler.sample(RANDOM);
            for (int i = 0; i < leads.length; i++) {
                int[] won = playOut(position.copy(), legal.get(i), view.rules());
                leads[i] += won[side] - won[1 - side];
            }
        } while ((System.nanoTime() - startNs) / 1e6 < THINKING_SHARE * moveMs);
        return best(legal, i -> leads[i]);
    }

    /** Each side's points after a first move, if every seat then plays greedily. */
    static int[] playOut(Scopone.Position position, Scopone.Move first, Scopone.Rules rules) {
        position.play(first);
        while (!position.isOver()) {
            var legal = Scopone.legalMoves(position.hands[position.turn], position.table, rules);
            // The fraction breaks ties at random.
            position.play(
                    best(legal, i -> gain(legal.get(i), position, rules) + RANDOM.nextDouble()));
        }
        return Scopone.points(position.piles, position.scope);
    }

    /** What a move wins or lays down, less a scopa if the next seat holds the total it leaves. */
    static int gain(Scopone.Move move, Scopone.Position position, Scopone.Rules rules) {
        int card = move.card();
        boolean takes = move.captured() != 0;
        int won = takes ? worth(card) + sum(move.captured(), Bot::worth) : -worth(card);
        long table = position.table ^ (takes ? move.captured() : Scopone.setOf(card));
        if (table == 0) return won + SCOPA_WORTH;
        int total = sum(table, Scopone::value);
        long nextHand = position.hands[(position.turn + 1) % 4];
        boolean inReach = total <= (rules.figureSums() ? 10 : 7);
        return inReach && (nextHand & Scopone.ofValue(total)) != 0 ? won - SCOPA_WORTH : won;
    }

    /** Every card counts; denari and sevens count more, and the settebello most. */
    static int worth(int card) {
        if (card == Scopone.SETTEBELLO) return 10;
        return 1 + (Scopone.has(Scopone.DENARI, card) ? 1 : 0) + (Scopone.value(card) == 7 ? 2 : 0);
    }

    /** The move whose index has the highest rating. */
    static Scopone.Move best(List<Scopone.Move> moves, IntToDoubleFunction rate) {
        int chosen = 0;
        double highest = Double.NEGATIVE_INFINITY;
        for (int i = 0; i < moves.size(); i++) {
            double rating = rate.applyAsDouble(i);
            if (rating > highest) {
                chosen = i;
                highest = rating;
            }
        }
        return moves.get(chosen);
    }

    static int sum(long cards, IntUnaryOperator measure) {
        int total = 0;
        for (int card : Scopone.each(cards)) total += measure.applyAsInt(card);
        return total;
    }

    public static void main(String[] args) throws IOException {
        Protocol.warmUp(Bot::play);
        Protocol.run(args, Bot::play);
    }
}
