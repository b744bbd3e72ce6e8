package dev.fleetgate.policies.dialect.kyverno.image;

import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.List;

/** A list of wildcards for image references, such as {@code imageReferences}. */
record ImagePatterns(List<Wildcard> fixed, List<VariableTemplate> computed) {
  static ImagePatterns of(List<String> patterns) {
    return new ImagePatterns(
        patterns.stream().filter(each -> !each.contains("{{")).map(Wildcard::of).toList(),
        patterns.stream()
            .filter(each -> each.contains("{{"))
            .map(VariableTemplate::compile)
            .toList());
  }

  /** Throws {@link VariableException}. A variable may hold one pattern, or a list of them. */
  boolean match(String image, RuleVariables variables) {
    if (Wildcard.anyMatches(fixed, image, variables.meter())) {
      return true;
    }
    for (VariableTemplate template : computed) {
      Value value = template.substitute(variables);
      for (Value pattern : value instanceof ListValue ? value.items() : List.of(value)) {
        if (!(pattern instanceof StringValue)) {
          throw new VariableException("an image reference must be a string");
        } else if (Wildcard.matches(pattern.text(), image, variables.meter())) {
          return true;
        }
      }
    }
    return false;
  }

  VariableReads reads() {
    return computed.stream()
        .map(VariableTemplate::reads)
        .reduce(VariableReads.NONE, VariableReads::plus);
  }
}
