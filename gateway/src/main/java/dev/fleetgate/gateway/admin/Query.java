package dev.fleetgate.gateway.admin;

import com.google.common.primitives.Ints;
import io.vertx.ext.web.RoutingContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A request's parameters. One that the route does not know is refused, as it would not filter. */
record Query(Map<String, List<String>> parameters) {
  static Query of(RoutingContext routing) {
    Map<String, List<String>> parameters = new HashMap<>();
    routing.queryParams().names().forEach(name -> parameters.put(name, routing.queryParam(name)));
    return new Query(parameters);
  }

  void allow(List<String> known) throws BadQueryException {
    for (String name : parameters.keySet()) {
      if (!known.contains(name)) {
        throw new BadQueryException(
            "unknown parameter \"" + name + "\"; the known ones are " + String.join(", ", known));
      }
    }
  }

  /** Empty if it is not given. */
  String text(String name) {
    return parameters.getOrDefault(name, List.of("")).get(0);
  }

  /** True if the parameter is not given, or if one of its values is this one. */
  boolean admits(String name, String value) {
    List<String> wanted = parameters.get(name);
    return wanted == null || wanted.contains(value);
  }

  int number(String name, int most, int otherwise) throws BadQueryException {
    Integer number = text(name).isEmpty() ? Integer.valueOf(otherwise) : Ints.tryParse(text(name));
    if (number == null || number < 0 || number > most) {
      throw new BadQueryException(name + " must be a number from 0 to " + most);
    }
    return number;
  }
}
