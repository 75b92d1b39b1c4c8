import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;

/** A Scopone bot. Edit {@code play}. Print to System.err: System.out carries the protocol. */
public class Bot {
    /** Returns one of view.legal(), within moveMs. */
    static Scopone.Move play(Scopone.View view, int moveMs) {
        return Collections.max(view.legal(), Comparator.comparingInt(move -> gain(move, view)));
    }

    /** What a move wins, or else what it leaves for the others to take. */
    static int gain(Scopone.Move move, Scopone.View view) {
        if (move.captured() == 0) return -worth(move.card());
        int total = worth(move.card()) + (move.captured() == view.table() ? 10 : 0);
        for (int card : Scopone.each(move.captured())) total += worth(card);
        return total;
    }

    /** Every card counts; denari and sevens count more, and the settebello most. */
    static int worth(int card) {
        if (card == Scopone.SETTEBELLO) return 10;
        return 1 + (Scopone.has(Scopone.DENARI, card) ? 1 : 0) + (Scopone.value(card) == 7 ? 2 : 0);
    }

    public static void main(String[] args) throws IOException {
        Protocol.run(args, Bot::play);
    }
}
