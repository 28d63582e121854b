package plandesk;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import plandesk.Terms.Term;
import plandesk.Words.Token;

/** A request that a flow answers: in each of its places a fixed token, or a slot that gives an input its value. */
record Trigger(Place... places) {
    record Place(String slot, Way... ways) {}

    /** The keys of tokens that may stand in a place, and the value that the first of those tokens then gives. */
    record Way(List<String> keys, Function<Token, Object> value) {
        boolean fits(List<Token> goal, int at) {
            return at + keys.size() <= goal.size()
                    && IntStream.range(0, keys.size()).allMatch(step -> goal.get(at + step).keys().contains(keys.get(step)));
        }
    }

    private record Reading(int at, Map<String, Object> values) {}

    static Place word(String key) { return textSlot(null, key); }
    static Place textSlot(String name, String key) { return new Place(name, new Way(List.of(key), Token::text)); }
    static Place choiceSlot(String name, Way... ways) { return new Place(name, ways); }
    static Way choice(Term value, String... keys) { return new Way(List.of(keys), token -> value.in(null)); }

    static Place numberSlot(String name, String key) {
        return new Place(name, new Way(List.of(key), token -> Values.limited(new BigDecimal(token.text().replace(",", "")))));
    }

    /** The slots' values, if it matches the whole goal. With more than one, the goal is ambiguous. */
    List<Map<String, Object>> readings(List<Token> goal) {
        Set<Reading> readings = Set.of(new Reading(0, Map.of()));
        for (Place place : places) {
            Set<Reading> ahead = new HashSet<>();
            for (Reading reading : readings) {
                Stream.of(place.ways).filter(way -> way.fits(goal, reading.at)).forEach(way -> {
                    Map<String, Object> values = new HashMap<>(reading.values);
                    if (place.slot != null) values.put(place.slot, way.value.apply(goal.get(reading.at)));
                    // A slot that stands twice is one value.
                    if (values.entrySet().containsAll(reading.values.entrySet())) ahead.add(new Reading(reading.at + way.keys.size(), values));
                });
            }
            readings = ahead;
        }
        return readings.stream().filter(reading -> reading.at == goal.size()).map(Reading::values).toList();
    }
}
