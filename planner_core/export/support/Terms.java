package plandesk;

import static plandesk.Values.canonical;
import static plandesk.Values.kindOf;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import plandesk.Run.Scope;
import plandesk.Values.Absent;
import plandesk.Values.Moment;
import plandesk.Values.Wrong;

/** Plandesk's expressions and types. Unknown spreads as NULL does in SQL; absence and wrong types are errors. */
final class Terms {
    /** The output of a step that was skipped. */
    static final Object UNKNOWN = new Object();

    interface Term {
        Object in(Scope scope);
    }

    interface Check {
        /** Why a value is not of a type, as the end of a sentence, or null if it is. */
        String misfit(Object value);
    }

    private record Read(String name, Check type, Term root, Object[] path) implements Term {
        public Object in(Scope scope) {
            Object value = root.in(scope);
            if (value == UNKNOWN) return UNKNOWN;
            for (Object key : path) {
                String kind = key instanceof String ? "object" : "array";
                if (value != null && !kindOf(value).equals(kind)) {
                    throw new Wrong("`" + name + "` reads into a value that is not an " + kind + ".");
                }
                if (value instanceof Map<?, ?> map && map.containsKey(key)) value = map.get(key);
                else if (value instanceof List<?> items && (int) key < items.size()) value = items.get((int) key);
                else throw new Absent("`" + name + "` is missing.");
            }
            String why = value == null ? null : type.misfit(value);
            if (why != null) throw new Wrong("`" + name + "` " + why + ".");
            return value;
        }
    }

    private Terms() {}

    static Term constant(Object value) { return scope -> value; }
    static Term number(String digits) { return constant(Values.limited(new BigDecimal(digits))); }
    static Term context() { return Scope::context; }
    static Term item() { return scope -> scope.item; }
    static Term ran(String step) { return scope -> !scope.outputs(step).isEmpty(); }
    static Term output(String step) { return scope -> scope.outputs(step).isEmpty() ? UNKNOWN : scope.outputs(step).get(0); }
    static Term outputs(String step) { return scope -> scope.outputs(step).isEmpty() ? UNKNOWN : scope.outputs(step); }
    static Term allowed(String step) { return scope -> scope.allowed(step); }
    static Term given() { return Scope::inputs; }
    static Term called(String capability) { return scope -> scope.calls.containsKey(capability); }
    static Term call(String capability) { return scope -> scope.calls.getOrDefault(capability, UNKNOWN); }
    static Term read(String name, Check type, Term root, Object... path) { return new Read(name, type, root, path); }
    static Term exists(Term term) { return scope -> present(term, scope) != null; }
    static Term and(Term one, Term other) { return connect(false, one, other); }
    static Term or(Term one, Term other) { return connect(true, one, other); }
    static Term not(Term term) { return scope -> truth(term, scope) instanceof Boolean held ? (Object) !held : UNKNOWN; }
    static Term list(Term... terms) { return combine(values -> values, terms); }
    static Term isNull(Term term) { return combine(values -> values.get(0) == null, term); }
    static Term equal(Term one, Term other) { return both(one, other, (left, right) -> same(one, left, other, right)); }
    static Term isIn(Term one, Term other) { return both(one, other, (left, right) -> contains(one, left, other, right)); }

    static Term isNullOrIn(Term one, Term other) {
        return both(one, other, (left, right) -> left == null || contains(one, left, other, right));
    }

    static Term first(Term... terms) {
        return scope -> Stream.of(terms).limit(terms.length - 1).map(term -> present(term, scope)).filter(Objects::nonNull)
                .findFirst().orElseGet(() -> terms[terms.length - 1].in(scope));
    }

    static Term object(Term... keysAndValues) {
        return combine(values -> {
            Map<Object, Object> fields = new LinkedHashMap<>();
            for (int at = 0; at < values.size(); at += 2) fields.put(values.get(at), values.get(at + 1));
            return fields;
        }, keysAndValues);
    }

    static Term template(Term... terms) {
        return combine(values -> IntStream.range(0, terms.length).mapToObj(at -> text(terms[at], values.get(at)))
                .collect(Collectors.joining()), terms);
    }

    static Term len(Term term) {
        return combine(values -> {
            if (values.get(0) instanceof String text) return Values.toValue(text.codePoints().count());
            if (values.get(0) instanceof List<?> items) return Values.toValue(items.size());
            if (values.get(0) instanceof Map<?, ?> map) return Values.toValue(map.size());
            throw wrong(term, values.get(0), "a list or text");
        }, term);
    }

    static Term compare(Term one, String operator, Term other) {
        return both(one, other, (left, right) -> {
            int order = order(one, left, other, right);
            return operator.contains(order < 0 ? "<" : order > 0 ? ">" : "=");
        });
    }

    static Term calculate(Term one, String operator, Term other) {
        return both(one, other, (left, right) -> {
            if (operator.equals("+") && left instanceof String start && right instanceof String end) return start + end;
            BigDecimal first = decimal(one, left), second = decimal(other, right);
            if (operator.equals("/") && second.signum() == 0) throw new Wrong("A number is divided by zero.");
            return Values.limited(switch (operator) {
                case "+" -> first.add(second);
                case "-" -> first.subtract(second);
                case "*" -> first.multiply(second);
                default -> first.divide(second, MathContext.DECIMAL128);
            });
        });
    }

    static Check type(String kind, Check... checks) {
        return value -> {
            String found = kindOf(value);
            boolean fits = kind.equals("any") || kind.equals(found) || (kind.equals("number") && found.equals("integer"));
            return fits ? firstOf("", Stream.of(checks).map(check -> check.misfit(value))) : "is " + found + ", not " + kind;
        };
    }

    static Check nullable(String kind, Check... checks) {
        return value -> value == null ? null : type(kind, checks).misfit(value);
    }

    static Check oneOf(Term... choices) {
        return value -> Stream.of(choices).anyMatch(choice -> value.equals(choice.in(null))) ? null : "is not one of its choices";
    }

    static Check items(Check type) {
        return value -> value instanceof List<?> items ? firstOf("has an item that ", items.stream().map(type::misfit)) : null;
    }

    static Check field(String name, Check type) {
        return value -> value instanceof Map<?, ?> map && map.containsKey(name)
                ? firstOf("has a `" + name + "` that ", Stream.ofNullable(type.misfit(map.get(name))))
                : null;
    }

    static Check required(String name, Check type) {
        return value -> value instanceof Map<?, ?> map && !map.containsKey(name)
                ? "has no `" + name + "`"
                : field(name, type).misfit(value);
    }

    private static String firstOf(String opening, Stream<String> misfits) {
        return misfits.filter(Objects::nonNull).findFirst().map(opening::concat).orElse(null);
    }

    static Object truth(Term term, Scope scope) {
        Object value = term.in(scope);
        if (value == UNKNOWN || value instanceof Boolean) return value;
        throw wrong(term, value, "true or false");
    }

    static Wrong wrong(Term term, Object value, String wanted) {
        return new Wrong(named(term) + " is " + kindOf(value) + ", not " + wanted + ".");
    }

    private static String named(Term term) {
        return term instanceof Read read ? "`" + read.name + "`" : "A value";
    }

    /** A wrong type outranks an absence wherever it stands, so that `first` cannot hide it in one order only. */
    private static Term combine(Function<List<Object>, Object> result, Term... terms) {
        return scope -> {
            List<Object> values = new ArrayList<>();
            Absent absence = null;
            for (Term term : terms) {
                try {
                    values.add(term.in(scope));
                } catch (Absent error) {
                    absence = absence == null ? error : absence;
                }
            }
            if (absence != null) throw absence;
            return values.contains(UNKNOWN) ? UNKNOWN : result.apply(values);
        };
    }

    private static Term both(Term one, Term other, BiFunction<Object, Object, Object> result) {
        return combine(values -> result.apply(values.get(0), values.get(1)), one, other);
    }

    private static Object present(Term term, Scope scope) {
        try {
            Object value = term.in(scope);
            return value == UNKNOWN ? null : value;
        } catch (Absent error) {
            return null;
        }
    }

    /** Left to right, stopping once decided. */
    private static Term connect(Boolean decisive, Term one, Term other) {
        return scope -> {
            Object left = truth(one, scope), right = decisive.equals(left) ? left : truth(other, scope);
            return left == UNKNOWN && !decisive.equals(right) ? UNKNOWN : right;
        };
    }

    private static BigDecimal decimal(Term term, Object value) {
        if (value instanceof BigDecimal number) return number;
        throw wrong(term, value, "a number");
    }

    private static String text(Term term, Object value) {
        if (value == null) throw wrong(term, value, "something to put in a text");
        return value instanceof String text ? text : value instanceof BigDecimal number ? number.toPlainString() : canonical(value);
    }

    private static boolean holdsNull(Object value) {
        if (value instanceof Map<?, ?> map) return map.values().stream().anyMatch(Terms::holdsNull);
        return value instanceof List<?> items ? items.stream().anyMatch(Terms::holdsNull) : value == null;
    }

    private static boolean same(Term one, Object left, Term other, Object right) {
        if (holdsNull(left) || holdsNull(right)) {
            throw new Wrong(named(holdsNull(left) ? one : other) + " is or holds null, which can be compared only with `null`.");
        }
        boolean numbers = left instanceof BigDecimal && right instanceof BigDecimal;
        if (!numbers && !kindOf(left).equals(kindOf(right))) throw wrong(one, left, kindOf(right));
        return left.equals(right);
    }

    private static boolean contains(Term one, Object needle, Term other, Object among) {
        if (needle == null) throw wrong(one, needle, "something to look for");
        if (among instanceof List<?> items) return items.stream().map(item -> same(one, needle, other, item)).toList().contains(true);
        if (!(among instanceof String text)) throw wrong(other, among, "a list or text");
        if (!(needle instanceof String part)) throw wrong(one, needle, "text");
        return text.contains(part);
    }

    private static int order(Term one, Object left, Term other, Object right) {
        if (!(left instanceof String start && right instanceof String end)) return decimal(one, left).compareTo(decimal(other, right));
        Moment first = Values.moment(start), second = Values.moment(end);
        if (first != null && second != null && first.form().equals(second.form())) return first.at().compareTo(second.at());
        throw new Wrong(named(one) + " is compared as a date, which needs two dates written in the same way.");
    }
}
