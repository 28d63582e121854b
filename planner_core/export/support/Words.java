package plandesk;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A goal's tokens, and the kinds of value that each could be, as Plandesk reads them. */
final class Words {
    /** `text` is as typed. `keys` are what a trigger could have in its place: first the token itself, then slots. */
    record Token(String text, List<String> keys) {}

    private static final int MAX_GOAL = 10_000, MAX_VALUE = 254;
    // The letter outside the basic plane makes a look-behind read whole code points.
    private static final String LETTERS = "\\p{L}\\p{N}_\ud800\udc00", SPACES = "\\t-\\r\\x1c-\\x1f\\x85\\p{Z}";
    private static final String APOSTROPHE = "(?<=\\w)['\u2019](?=\\w)";
    private static final Pattern TOKEN = unicode(
            "(?<!\\w)(?:[\"\u201c]([^\"\u201c\u201d]*+)[\"\u201d]|['\u2018]((?:[^'\u2018\u2019]|" + APOSTROPHE + ")*+)['\u2019])(?!\\w)"
            + "|(?:[-+\u2212\u2013]?\\.?(?=\\d)|[#@](?=\\w)(?!\\d)|[~.]{0,2}/)?\\w"
            + "(?:(?:[^" + SPACES + ",;\"\u201c\u201d'\u2018\u2019()\\[\\]{}]|(?<=\\d),(?=\\d)|" + APOSTROPHE + "(?![sS](?!\\w)))*\\w)?"
            + "|[^" + SPACES + "]");
    // Java's patterns recurse once for each character of a word.
    private static final Pattern TOO_LONG = unicode("(?<![^" + SPACES + "])[^" + SPACES + "]{500}");
    private static final Pattern SECRET = unicode("-----BEGIN[A-Z ]*PRIVATE KEY-----|(?<![\\w-])(?:(?:sk|rk|pk)[-_](?=[\\w-]*\\d)[\\w-]{16}"
            + "|(?:gh[pousr]|github_pat|hf|whsec|gsk|npm)_\\w{20}|glpat-[\\w-]{16}|xox[a-z]-[\\w-]{10}|(?:AKIA|ASIA)[0-9A-Z]{16}(?!\\w)"
            + "|AIza[\\w-]{30}|eyJ[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w-]{8})|\\[masked (?:key|card number)]"
            + "|(?iu:(?<!\\w)(?:bearer |(?:api[ _-]?key|secret(?:[ _-]?key)?|(?:access|auth|api)[ _-]?token|password)"
            + "(?: is |\\s*[:=]\\s*)[\"']?)|://[^\\s/:@]+:(?=[^\\s/@]+@))(?=[^\\s\"']*\\d)[^\\s\"'@,;]{7,}[^\\s\"'@,;.)]");
    private static final Pattern CARD = unicode(
            "(?<![\\w+-])(?<!\\d\\.)(?=[2-6])(?:\\d{13,19}|\\d{4}([ .\u00a0-])(?:\\d{6}\\1\\d{4,5}|\\d{4}\\1\\d{4}\\1\\d{4}))(?!\\w)");
    private static final Pattern PLAIN_TEXT = unicode("\\s*+[\\P{C}\\s]++"), SPACING = unicode("\\s+");
    // A thousand in one country is 1 in the next.
    private static final String WHOLE = "(?![1-9]\\d{0,2}[.,]\\d{3}$)(?:0|[1-9]\\d*|[1-9]\\d{0,2}(?:,\\d{3})+)";
    private static final Map<String, Pattern> FORMS = Map.of(
            "integer", Pattern.compile(WHOLE),
            "number", Pattern.compile(WHOLE + "(?:\\.\\d+)?"),
            "email", Pattern.compile("\\w[\\w.+'-]*@[a-z\\d-]+(?:\\.[a-z\\d-]+)*"),
            "channel", Pattern.compile("#[a-z][\\w-]*"),
            "file", Pattern.compile("(?!.*\\.\\.)[\\w./-]*\\w\\.[a-z][a-z\\d]{1,3}"),
            "uuid", Pattern.compile("[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}"));
    private static final Pattern NUMBERED = Pattern.compile("(?=.*\\d)\\+?[a-z\\d][\\w./:-]*");
    private static final Pattern PREFIXED = Pattern.compile("[a-z]+(?:[-_][a-z\\d]+)+");

    private Words() {}

    private static Pattern unicode(String pattern) {
        return Pattern.compile(pattern.replace("\\w", "[" + LETTERS + "]").replace("\\s", "[" + SPACES + "]").replace("\\d", "\\p{Nd}"));
    }

    /** Words, quoted texts and single marks, without a final full stop. A goal that holds a key or a card number has none. */
    static List<Token> tokens(String typed) {
        String goal = Normalizer.normalize(typed, Normalizer.Form.NFC);
        if (typed.length() > MAX_GOAL || TOO_LONG.matcher(goal).find() || SECRET.matcher(goal).find()
                || CARD.matcher(goal).results().anyMatch(found -> passesLuhn(found.group()))) {
            return List.of();
        }
        List<Token> tokens = new ArrayList<>();
        for (Matcher found = TOKEN.matcher(goal); found.find(); ) {
            String quoted = found.group(1) != null ? found.group(1) : found.group(2);
            String text = Objects.requireNonNullElse(quoted, found.group()), key = folded(text);
            List<String> keys = new ArrayList<>(List.of(quoted == null ? key : '"' + key + '"'));
            List<String> forms = quoted == null ? forms(text, key) : PLAIN_TEXT.matcher(text).matches() ? List.of("text") : List.of();
            forms.forEach(form -> keys.add("{" + form + "}"));
            tokens.add(new Token(text, keys));
        }
        int last = tokens.size() - 1;
        boolean endsInStop = last > 0 && tokens.get(last).keys.contains(".") && !tokens.get(last - 1).keys.contains(".");
        return endsInStop ? tokens.subList(0, last) : tokens;
    }

    private static List<String> forms(String text, String word) {
        List<String> found = new ArrayList<>();
        if (word.length() > MAX_VALUE || text.chars().anyMatch(character -> character > 127)) return found;
        FORMS.keySet().stream().filter(kind -> FORMS.get(kind).matcher(word).matches()).forEach(found::add);
        if (word.length() == 10 && Values.moment(word) != null) found.add("date");
        if (NUMBERED.matcher(word).matches()) found.add(word.replaceAll("\\d+", "#"));
        if (PREFIXED.matcher(word).matches()) found.add(word.replaceAll("(?<=[-_])[^-_]+", "*"));
        return found;
    }

    /** Unicode's case folding, which leaves the dotless i alone and takes Cherokee to capitals; one space between words; one apostrophe. */
    private static String folded(String text) {
        return SPACING.splitAsStream(text).filter(word -> !word.isEmpty()).collect(Collectors.joining(" ")).replace('\u2019', '\'')
                .codePoints()
                .mapToObj(Character::toString)
                .map(one -> one.equals("\u0131") ? one : one.toLowerCase(Locale.ROOT).toUpperCase(Locale.ROOT))
                .flatMapToInt(String::codePoints)
                .map(one -> Character.UnicodeScript.of(one) == Character.UnicodeScript.CHEROKEE ? one : Character.toLowerCase(one))
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    private static boolean passesLuhn(String number) {
        int[] digits = number.codePoints().filter(Character::isDigit).map(Character::getNumericValue).toArray();
        int sum = 0;
        for (int at = 0; at < digits.length; at++) {
            int digit = digits[at] * ((digits.length - at) % 2 == 0 ? 2 : 1);
            sum += digit / 10 + digit % 10;
        }
        return sum % 10 == 0;
    }
}
