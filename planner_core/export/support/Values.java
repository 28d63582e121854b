package plandesk;

import java.lang.reflect.Array;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The values that a Plandesk flow works on: JSON's, with every number a BigDecimal without trailing zeros. */
final class Values {
    /** A value of the wrong type. The message names the value and never quotes it. */
    static class Wrong extends RuntimeException {
        Wrong(String message) {
            super(message, null, false, false);
        }
    }

    /** A value that is not there. */
    static final class Absent extends Wrong {
        Absent(String message) {
            super(message);
        }
    }

    /** A date or time, in seconds. Only two of one form can be compared. */
    record Moment(String form, BigDecimal at) {}

    private static final int MAX_DIGITS = 400, MAX_DEPTH = 64;
    private static final Pattern MOMENT = Pattern.compile("(?!0000)(\\d{4}-\\d\\d-\\d\\d)"
            + "(?:[Tt ](\\d\\d:\\d\\d)(?:(:\\d\\d)(?:(\\.\\d{1,6})\\d*)?)?(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?");

    private Values() {}

    /** Java data as a flow sees it. A double becomes the decimal that it prints as, so 0.1 is exactly 0.1. */
    static Object toValue(Object raw) {
        return toValue(raw, 0);
    }

    private static Object toValue(Object raw, int depth) {
        if (depth > MAX_DEPTH) throw new Wrong("A value is nested more than " + MAX_DEPTH + " levels deep.");
        if (raw == null || raw instanceof String || raw instanceof Boolean) return raw;
        if (raw instanceof Optional<?> maybe) return toValue(maybe.orElse(null), depth);
        if (raw instanceof Enum<?> choice) return choice.name();
        if (raw instanceof Temporal || raw instanceof UUID) return raw.toString();
        if (raw instanceof Collection<?> items) return items.stream().map(item -> toValue(item, depth + 1)).toList();
        if (raw.getClass().isArray()) {
            return IntStream.range(0, Array.getLength(raw)).mapToObj(at -> toValue(Array.get(raw, at), depth + 1)).toList();
        }
        Map<String, Object> fields = new LinkedHashMap<>();
        try {
            if (raw instanceof Number) return limited(new BigDecimal(raw.toString()));
            if (raw instanceof Map<?, ?> map) {
                map.forEach((key, item) -> fields.put(String.valueOf(key), toValue(item, depth + 1)));
            } else if (raw instanceof Record) {
                for (RecordComponent part : raw.getClass().getRecordComponents()) {
                    part.getAccessor().trySetAccessible();
                    fields.put(part.getName(), toValue(part.getAccessor().invoke(raw), depth + 1));
                }
            } else {
                throw new Wrong("A " + raw.getClass().getName() + " is not a map, a record, a list, text or a number.");
            }
        } catch (NumberFormatException | ReflectiveOperationException error) {
            throw new Wrong("A " + raw.getClass().getName() + " has no value that a flow can use.");
        }
        return fields;
    }

    static BigDecimal limited(BigDecimal number) {
        BigDecimal bare = number.stripTrailingZeros();
        if (Math.max(Math.abs(bare.precision() - 1L - bare.scale()) + 1, bare.precision()) <= MAX_DIGITS) return bare;
        throw new Wrong("A number has more than " + MAX_DIGITS + " digits.");
    }

    /** A value as a capability takes it: a whole number is the first of Integer, Long and BigInteger that holds it. */
    static Object toPlain(Object value) {
        if (value instanceof List<?> items) return items.stream().map(Values::toPlain).toList();
        if (value instanceof Map<?, ?> map) {
            Map<Object, Object> fields = new LinkedHashMap<>();
            map.forEach((key, item) -> fields.put(key, toPlain(item)));
            return fields;
        }
        if (!kindOf(value).equals("integer")) return value;
        BigInteger whole = ((BigDecimal) value).toBigInteger();
        if (whole.bitLength() < Integer.SIZE) return whole.intValue();
        return whole.bitLength() < Long.SIZE ? (Object) whole.longValue() : whole;
    }

    static String kindOf(Object value) {
        if (value instanceof BigDecimal number) return number.scale() > 0 ? "number" : "integer";
        if (value instanceof List) return "array";
        if (value instanceof Map) return "object";
        return value == null ? "null" : value instanceof String ? "string" : "boolean";
    }

    /** JSON that is the same for equal values. */
    static String canonical(Object value) {
        if (value instanceof List<?> items) return items.stream().map(Values::canonical).collect(Collectors.joining(",", "[", "]"));
        if (value instanceof Map<?, ?> map) {
            return map.keySet().stream()
                    .map(String.class::cast)
                    .sorted((one, other) -> Arrays.compare(one.codePoints().toArray(), other.codePoints().toArray()))
                    .map(key -> canonical(key) + ":" + canonical(map.get(key)))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof String text) return text.chars().mapToObj(Values::escaped).collect(Collectors.joining("", "\"", "\""));
        return String.valueOf(toPlain(value));
    }

    private static String escaped(int character) {
        int at = "\"\\\b\f\n\r\t".indexOf(character);
        if (at >= 0) return "\\" + "\"\\bfnrt".charAt(at);
        return character < ' ' ? "\\" + "u%04x".formatted(character) : String.valueOf((char) character);
    }

    /** What ISO 8601 text stands for, or null. */
    static Moment moment(String text) {
        Matcher found = MOMENT.matcher(text);
        if (!found.matches()) return null;
        try {
            String time = found.group(2), seconds = found.group(3), fraction = found.group(4), zone = found.group(5);
            long at = LocalDate.parse(found.group(1))
                    .atTime(time == null ? LocalTime.MIDNIGHT : LocalTime.parse(seconds == null ? time : time + seconds))
                    .toEpochSecond(zone == null ? ZoneOffset.UTC : ZoneOffset.of(zone));
            String form = zone != null ? "zoned" : time != null ? "time" : "date";
            return new Moment(form, new BigDecimal(fraction == null ? "0" : fraction).add(BigDecimal.valueOf(at)));
        } catch (DateTimeException error) {
            return null;
        }
    }
}
