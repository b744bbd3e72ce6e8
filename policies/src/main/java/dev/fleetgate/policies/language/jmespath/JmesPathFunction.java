package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.model.value.Value;
import java.util.List;
import java.util.Optional;

/**
 * A function that expressions can call.
 *
 * @param parameters none for a function that ignores its arguments
 */
record JmesPathFunction(String name, List<JmesPathType> parameters, Trait trait, Body body) {
  /** Is given arguments of the declared types, and pays for all its work. */
  interface Body {
    Value apply(JmesPathArguments arguments);
  }

  enum Trait {
    PLAIN,
    /** Its one parameter stands for one or more. */
    VARIADIC,
    /** It reads the time, unless its last argument is a string that is not empty. */
    CLOCK_BY_DEFAULT,
    CLOCK,
    /** It would call the network. */
    REFUSED
  }

  Value call(List<JmesPathNode> nodes, Value[] values, JmesPathContext context) {
    JmesPathArguments arguments = new JmesPathArguments(name, nodes, values, context);
    if (!parameters.isEmpty()) {
      boolean variadic = trait == Trait.VARIADIC;
      if (variadic ? values.length == 0 : values.length != parameters.size()) {
        throw arguments.error("incorrect number of arguments");
      }
      for (int i = 0; i < values.length; i++) {
        JmesPathType type = parameters.get(variadic ? 0 : i);
        if (!type.accepts(nodes.get(i), values[i], context)) {
          throw arguments.wrongType(i, type);
        }
      }
    }
    return body.apply(arguments);
  }

  boolean readsClock(List<JmesPathNode> arguments) {
    if (trait != Trait.CLOCK_BY_DEFAULT || arguments.isEmpty()) {
      return trait == Trait.CLOCK;
    }
    return !(arguments.get(arguments.size() - 1) instanceof JmesPathNode.Literal last)
        || last.value().text().isEmpty();
  }

  Optional<String> refusal() {
    return trait == Trait.REFUSED
        ? Optional.of(
            "the function " + name + " is not supported, as it looks up host names in DNS")
        : Optional.empty();
  }
}
