import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A JSON value, with a small reader: the standard library has none. */
record Json(Object value) {
    static Json parse(String text) {
        return new Reader(text).value();
    }

    /** An object's field; a JSON null if it has none of that name. */
    Json get(String name) {
        return ((Map<?, ?>) value).get(name) instanceof Json field ? field : new Json(null);
    }

    boolean isNull() {
        return value == null;
    }

    boolean bool() {
        return (Boolean) value;
    }

    int integer() {
        return ((Double) value).intValue();
    }

    String string() {
        return (String) value;
    }

    List<Json> items() {
        return ((List<?>) value).stream().map(Json.class::cast).toList();
    }

    private static final class Reader {
        private final String text;
        private int at;

        Reader(String text) {
            this.text = text;
        }

        Json value() {
            if (take("{")) return new Json(fields());
            if (take("[")) return new Json(items());
            if (take("\"")) return new Json(string());
            if (take("true")) return new Json(true);
            if (take("false")) return new Json(false);
            if (take("null")) return new Json(null);
            int start = at;
            while (at < text.length() && "+-.0123456789eE".indexOf(text.charAt(at)) >= 0) at++;
            return new Json(Double.valueOf(text.substring(start, at)));
        }

        private Map<String, Json> fields() {
            var fields = new HashMap<String, Json>();
            while (!take("}")) {
                if (!fields.isEmpty()) expect(",");
                String name = value().string();
                expect(":");
                fields.put(name, value());
            }
            return fields;
        }

        private List<Json> items() {
            var items = new ArrayList<Json>();
            while (!take("]")) {
                if (!items.isEmpty()) expect(",");
                items.add(value());
            }
            return items;
        }

        private String string() {
            var string = new StringBuilder();
            for (char next; (next = text.charAt(at++)) != '"'; ) {
                string.append(next == '\\' ? escaped() : next);
            }
            return string.toString();
        }

        private char escaped() {
            char letter = text.charAt(at++);
            if (letter == 'u') return (char) Integer.parseInt(text.substring(at, at += 4), 16);
            int control = "bfnrt".indexOf(letter);
            return control < 0 ? letter : "\b\f\n\r\t".charAt(control);
        }

        private boolean take(String token) {
            while (at < text.length() && Character.isWhitespace(text.charAt(at))) at++;
            if (!text.startsWith(token, at)) return false;
            at += token.length();
            return true;
        }

        private void expect(String token) {
            if (!take(token)) throw new IllegalArgumentException("expected " + token + " at " + at);
        }
    }
}
