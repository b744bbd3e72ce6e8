package dev.fleetgate.gateway.admin;

import static java.net.URLEncoder.encode;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.fleetgate.gateway.decisions.search.RecordPosition;
import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import io.vertx.ext.web.RoutingContext;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A request's query parameters. Unknown ones are refused, since they would not filter. */
record QueryParams(Map<String, List<String>> parameters) {
  static QueryParams of(RoutingContext routing) {
    Map<String, List<String>> parameters = new HashMap<>();
    routing.queryParams().names().forEach(name -> parameters.put(name, routing.queryParam(name)));
    return new QueryParams(parameters);
  }

  void requireKnown(List<String> known) throws BadQueryException {
    for (String name : parameters.keySet()) {
      if (!known.contains(name)) {
        String all = String.join(", ", Iterables.concat(known, List.of("local")));
        throw new BadQueryException(
            "unknown parameter \"" + name + "\"; the known ones are " + all);
      }
    }
  }

  QueryParams without(String name) {
    return new QueryParams(Maps.filterKeys(parameters, key -> !name.equals(key)));
  }

  /** Encodes the parameters for a URL, with an ampersand before each. */
  String encoded() {
    StringBuilder text = new StringBuilder();
    for (String name : parameters.keySet()) {
      for (String value : values(name)) {
        text.append('&').append(encode(name, UTF_8)).append('=').append(encode(value, UTF_8));
      }
    }
    return text.toString();
  }

  List<String> values(String name) {
    return parameters.getOrDefault(name, List.of());
  }

  /** Empty if it is not given. */
  String text(String name) {
    return parameters.getOrDefault(name, List.of("")).get(0);
  }

  /** True if the parameter is not given, or if one of its values is this one. */
  boolean matches(String name, String value) {
    List<String> wanted = parameters.get(name);
    return wanted == null || wanted.contains(value);
  }

  int number(String name, int min, int max, int fallback) throws BadQueryException {
    Integer number = text(name).isEmpty() ? Integer.valueOf(fallback) : Ints.tryParse(text(name));
    if (number == null || number < min || number > max) {
      throw new BadQueryException(name + " must be a number from " + min + " to " + max);
    }
    return number;
  }

  /** The time as records have it, so that it compares as text. Empty if it is not given. */
  String timestamp(String name) throws BadQueryException {
    if (text(name).isEmpty()) {
      return "";
    }
    String rule = name + " must be a time, such as 2030-01-31T12:00:00Z";
    try {
      String timestamp = DecisionRecord.TIME_FORMAT.format(Instant.parse(text(name)));
      if (!RecordPosition.isValid(timestamp)) {
        throw new BadQueryException(rule);
      }
      return timestamp;
    } catch (DateTimeException error) {
      throw new BadQueryException(rule);
    }
  }

  /** A misspelt value would otherwise find nothing, as if there were nothing. */
  void requireOneOf(String name, List<String> choices) throws BadQueryException {
    if (!choices.containsAll(values(name))) {
      throw new BadQueryException(name + " must be one of " + String.join(", ", choices));
    }
  }

  QueryParams with(String name, String value) {
    Map<String, List<String>> all = new HashMap<>(parameters);
    all.put(name, List.of(value));
    return new QueryParams(all);
  }
}
