package dev.fleetgate.gateway.simulation;

import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists where simulated objects differ from real ones, but for generated names, ids and times. */
final class Differences {
  private static final String RANDOM = "[bcdfghjklmnpqrstvwxz2456789]";
  private static final Pattern GENERATED =
      Pattern.compile(
          String.join(
              "|",
              "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
              "\\d{4}-\\d\\d-\\d\\dT[\\d:]{8}(?:Z|[+-]\\d\\d:\\d\\d)",
              "10\\.96\\.\\d+\\.\\d+",
              "(?<=-)\\d{8}\\b",
              "(?<=^|-)" + RANDOM + "{5,10}(?=$|-)"));
  private static final Set<String> ALLOCATED = Set.of("nodePort", "healthCheckNodePort");
  private static final Set<String> NOT_SIMULATED =
      Set.of("managedFields", "kubectl.kubernetes.io/last-applied-configuration");

  /** One example of each, by the path without its indexes. */
  private final Map<String, String> found = new TreeMap<>();

  void compare(String what, Value simulated, Value real) {
    compare(what, real.at("kind").text(), plain("", simulated), plain("", real));
  }

  void add(String what, String difference) {
    found.put(what, what + ": " + difference);
  }

  Collection<String> all() {
    return found.values();
  }

  private void compare(String what, String path, @Nullable Value simulated, @Nullable Value real) {
    if (simulated instanceof MapValue ours && real instanceof MapValue theirs) {
      Stream.concat(ours.keys().stream(), theirs.keys().stream())
          .distinct()
          .forEach(key -> compare(what, path + "." + key, ours.get(key), theirs.get(key)));
    } else if (simulated instanceof ListValue ours
        && real instanceof ListValue theirs
        && ours.size() == theirs.size()) {
      IntStream.range(0, ours.size()).forEach(i -> compare(what, path, ours.get(i), theirs.get(i)));
    } else if (!Objects.equals(simulated, real)) {
      found.putIfAbsent(
          path, "%s is %s, not %s, in %s%n".formatted(path, text(real), text(simulated), what));
    }
  }

  static String masked(String text) {
    return GENERATED.matcher(text).replaceAll("*");
  }

  private static String text(@Nullable Value value) {
    return value == null ? "unset" : Json.text(value);
  }

  private static Value plain(String key, Value value) {
    if (value instanceof MapValue map) {
      MapValue.Builder kept = MapValue.builder();
      map.forEach(
          (name, member) -> {
            Value rest = plain(name, member);
            boolean emptied = rest.equals(MapValue.EMPTY) && !member.equals(MapValue.EMPTY);
            if (!NOT_SIMULATED.contains(name) && !(emptied && name.equals("annotations"))) {
              kept.put(name, rest);
            }
          });
      return kept.build();
    } else if (value instanceof ListValue list) {
      return ListValue.from(list.items(), item -> plain(key, item));
    } else if (value instanceof StringValue text) {
      return new StringValue(masked(text.value()));
    }
    return ALLOCATED.contains(key) ? IntValue.of(1) : value;
  }
}
