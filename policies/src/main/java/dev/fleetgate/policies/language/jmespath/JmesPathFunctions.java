package dev.fleetgate.policies.language.jmespath;

import dev.fleetgate.policies.language.jmespath.JmesPathFunction.Body;
import dev.fleetgate.policies.language.jmespath.JmesPathFunction.Trait;
import dev.fleetgate.policies.model.value.Excerpts;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The table of functions: those of the specification, and Kyverno's. */
final class JmesPathFunctions {
  private static final JmesPathFunctions ALL = new JmesPathFunctions();

  private final Map<String, JmesPathFunction> byName = new HashMap<>();

  private JmesPathFunctions() {
    SpecifiedFunctions.define(this);
    TextFunctions.define(this);
    MatchingFunctions.define(this);
    DataFunctions.define(this);
    DecodingFunctions.define(this);
    OperandFunctions.define(this);
    TimeFunctions.define(this);
    add(
        "is_external_url",
        Trait.REFUSED,
        arguments -> {
          throw JmesPathException.limit("the function is_external_url is not supported");
        });
  }

  /** For an unknown name, a function that fails. */
  static JmesPathFunction named(String name) {
    JmesPathFunction function = ALL.byName.get(name);
    return function != null
        ? function
        : new JmesPathFunction(
            name,
            List.of(),
            Trait.PLAIN,
            arguments -> {
              throw new JmesPathException("unknown function: " + Excerpts.shorten(name));
            });
  }

  static Collection<JmesPathFunction> all() {
    return Collections.unmodifiableCollection(ALL.byName.values());
  }

  void add(String name, Body body, JmesPathType... parameters) {
    add(name, Trait.PLAIN, body, parameters);
  }

  void add(String name, Trait trait, Body body, JmesPathType... parameters) {
    byName.put(name, new JmesPathFunction(name, List.of(parameters), trait, body));
  }
}
