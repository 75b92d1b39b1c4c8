import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The arena's messages: turns for the bot, or with --engine, questions for Scopone.java. */
final class Protocol {
    interface Player {
        Scopone.Move play(Scopone.View view, int moveMs);
    }

    private Protocol() {}

    /** Calls the player for each turn, until stdin ends. */
    static void run(String[] args, Player player) throws IOException {
        boolean asEngine = List.of(args).contains("--engine");
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        if (!asEngine) send("{\"ready\":{}}");
        for (String line; (line = input.readLine()) != null; ) {
            Json message = Json.parse(line);
            Json turn = message.get("turn");
            if (asEngine) {
                send(answer(message));
            } else if (!turn.isNull()) {
                send(reply(turn, player));
            }
        }
    }

    /** Plays a made-up turn, so that loading and compiling the code is not on the clock. */
    static void warmUp(Player player) {
        reply(Json.parse("""
                {"id": 0, "move_ms": 200, "view": {"seat": 1, "dealer": 3, "score": [0, 0],
                 "hand": ["AD", "AC", "2D", "2C", "3D", "3C", "4D", "7D", "7C"],
                 "table": ["7S", "JD", "QD"],
                 "rules": {"take_all": true, "figure_sums": false, "must_capture": true,
                           "hand_size": 9, "target": 11},
                 "plays": [{"seat": 0, "card": "KD", "captured": ["KC"], "scopa": false}],
                 "legal": [{"card": "7D", "captured": ["7S"]}, {"card": "7C", "captured": ["7S"]}]}}
                """), player);
    }

    private static String reply(Json turn, Player player) {
        var move = player.play(readView(turn.get("view")), turn.get("move_ms").integer());
        return "{\"reply\":{\"id\":" + turn.get("id").integer() + "," + fields(move) + "}}";
    }

    /** Answers a question from {@code arena check --engine}. */
    private static String answer(Json question) {
        return switch (question.get("ask").string()) {
            case "legal" -> {
                long hand = readCards(question.get("hand"));
                long table = readCards(question.get("table"));
                var moves = Scopone.legalMoves(hand, table, readRules(question.get("rules")));
                yield writeList(moves.stream().map(move -> "{" + fields(move) + "}"));
            }
            case "play" -> {
                var position = readPosition(question.get("position"));
                position.play(readMove(question.get("move")));
                yield writePosition(position);
            }
            case "points" -> {
                long[] piles = readSets(question.get("piles"));
                yield Arrays.toString(Scopone.points(piles, readPair(question.get("scope"))));
            }
            case "winner" -> {
                var rules = readRules(question.get("rules"));
                var side = Scopone.winner(readPair(question.get("score")), rules);
                yield side.isPresent() ? String.valueOf(side.getAsInt()) : "null";
            }
            case "sample" -> writePosition(
                    new Scopone.Sampler(readView(question.get("view"))).sample(new Random()));
            default -> "\"unsupported\"";
        };
    }

    private static void send(String line) {
        System.out.println(line);
        System.out.flush();
    }

    private static long readCards(Json names) {
        long cards = 0;
        for (Json name : names.items()) cards |= Scopone.setOf(Scopone.parseCard(name.string()));
        return cards;
    }

    private static long[] readSets(Json json) {
        return json.items().stream().mapToLong(Protocol::readCards).toArray();
    }

    private static int[] readPair(Json json) {
        return json.items().stream().mapToInt(Json::integer).toArray();
    }

    private static Scopone.Move readMove(Json json) {
        int card = Scopone.parseCard(json.get("card").string());
        return new Scopone.Move(card, readCards(json.get("captured")));
    }

    private static Scopone.Play readPlay(Json json) {
        var move = readMove(json);
        return new Scopone.Play(
                json.get("seat").integer(), move.card(), move.captured(), json.get("scopa").bool());
    }

    private static Scopone.Rules readRules(Json json) {
        return new Scopone.Rules(
                json.get("take_all").bool(),
                json.get("figure_sums").bool(),
                json.get("must_capture").bool(),
                json.get("hand_size").integer(),
                json.get("target").integer());
    }

    private static Scopone.View readView(Json json) {
        return new Scopone.View(
                json.get("seat").integer(),
                json.get("dealer").integer(),
                readPair(json.get("score")),
                readCards(json.get("hand")),
                readCards(json.get("table")),
                readRules(json.get("rules")),
                json.get("plays").items().stream().map(Protocol::readPlay).toList(),
                json.get("legal").items().stream().map(Protocol::readMove).toList());
    }

    private static Scopone.Position readPosition(Json json) {
        var position = new Scopone.Position();
        position.turn = json.get("turn").integer();
        position.hands = readSets(json.get("hands"));
        position.table = readCards(json.get("table"));
        position.piles = readSets(json.get("piles"));
        position.scope = readPair(json.get("scope"));
        Json last = json.get("last_capturer");
        if (!last.isNull()) position.lastCapturer = last.integer();
        return position;
    }

    private static String writeList(Stream<String> items) {
        return items.collect(Collectors.joining(",", "[", "]"));
    }

    private static String writeCard(int card) {
        return '"' + Scopone.cardName(card) + '"';
    }

    private static String writeCards(long cards) {
        return writeList(Arrays.stream(Scopone.each(cards)).mapToObj(Protocol::writeCard));
    }

    private static String writeSets(long[] sets) {
        return writeList(Arrays.stream(sets).mapToObj(Protocol::writeCards));
    }

    private static String fields(Scopone.Move move) {
        return "\"card\":" + writeCard(move.card())
                + ",\"captured\":" + writeCards(move.captured());
    }

    private static String writePosition(Scopone.Position position) {
        return "{\"turn\":" + position.turn
                + ",\"hands\":" + writeSets(position.hands)
                + ",\"table\":" + writeCards(position.table)
                + ",\"piles\":" + writeSets(position.piles)
                + ",\"scope\":" + Arrays.toString(position.scope)
                + ",\"last_capturer\":" + position.lastCapturer + "}";
    }
}
