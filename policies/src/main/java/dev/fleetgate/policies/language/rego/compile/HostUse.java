package dev.fleetgate.policies.language.rego.compile;

import dev.fleetgate.policies.language.rego.syntax.SourcePosition;
import dev.fleetgate.policies.language.rego.syntax.Term;
import dev.fleetgate.policies.model.value.StringValue;
import java.util.HashMap;
import java.util.Map;

/** A call of a function that the dialect supplies, with the literal members of its argument. */
public record HostUse(String function, Map<String, String> literals, SourcePosition position) {
  static HostUse of(String function, Term.Call call) {
    Map<String, String> literals = new HashMap<>();
    if (call.arguments().get(0) instanceof Term.Composite object
        && object.shape() == Term.Shape.OBJECT) {
      for (int i = 0; i < object.items().size(); i += 2) {
        if (object.items().get(i) instanceof Term.Scalar key
            && object.items().get(i + 1) instanceof Term.Scalar value
            && value.literal() instanceof StringValue text) {
          literals.put(key.literal().text(), text.value());
        }
      }
    }
    return new HostUse(function, Map.copyOf(literals), call.position());
  }
}
