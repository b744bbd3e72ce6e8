package dev.fleetgate.policies.dialect.kyverno.context;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.value.Excerpts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a label selector in the syntax of a query. Throws {@link ContextException}. */
final class SelectorSyntax {
  static final int MAX_LENGTH = 8192;

  private static final String WORD = "([^\\s,()=!<>]*+)";
  private static final Pattern TERM =
      Pattern.compile(
          "\\s*+(!?)\\s*+%1$s\\s*+(?:(==?|!=)\\s*+%1$s|(in|notin)\\s*+\\(([^()]*+)\\))?\\s*+(,|\\z)"
              .formatted(WORD));

  private SelectorSyntax() {}

  static LabelSelector parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw ContextException.invalid(
          "a label selector may have at most " + MAX_LENGTH + " characters");
    }
    List<LabelSelector.Requirement> requirements = new ArrayList<>();
    Matcher term = TERM.matcher(text);
    for (boolean more = !text.isBlank(); more; term.region(term.end(), text.length())) {
      if (!term.lookingAt()) {
        throw unreadable(text);
      }
      requirements.add(requirement(term, text));
      more = term.group(7).equals(",");
    }
    return new LabelSelector(List.copyOf(requirements));
  }

  static LabelSelector ofLabels(Map<String, String> labels) {
    return new LabelSelector(
        new TreeMap<>(labels)
            .entrySet().stream()
                .map(
                    label ->
                        checked(
                            label.getKey(), LabelSelector.Operator.IN, List.of(label.getValue())))
                .toList());
  }

  private static LabelSelector.Requirement requirement(Matcher term, String text) {
    boolean negated = !term.group(1).isEmpty();
    String key = term.group(2);
    String operator = term.group(3) != null ? term.group(3) : term.group(5);
    if (operator == null) {
      return checked(
          key,
          negated ? LabelSelector.Operator.DOES_NOT_EXIST : LabelSelector.Operator.EXISTS,
          List.of());
    } else if (negated) {
      throw unreadable(text);
    }
    return checked(
        key,
        operator.equals("!=") || operator.equals("notin")
            ? LabelSelector.Operator.NOT_IN
            : LabelSelector.Operator.IN,
        term.group(3) != null
            ? List.of(term.group(4))
            : Splitter.on(',').trimResults().splitToList(term.group(6)));
  }

  /** No object has a label that is not valid, and the API server refuses to look for one. */
  private static LabelSelector.Requirement checked(
      String key, LabelSelector.Operator operator, List<String> values) {
    if (!KubernetesNames.isQualifiedName(key)) {
      throw ContextException.absent(Excerpts.excerpt(key) + " is not a valid label key");
    }
    for (String value : values) {
      if (!KubernetesNames.isLabelValue(value)) {
        throw ContextException.absent(Excerpts.excerpt(value) + " is not a valid label value");
      }
    }
    return new LabelSelector.Requirement(key, operator, values);
  }

  private static ContextException unreadable(String text) {
    return ContextException.invalid(
        Excerpts.excerpt(text) + " is not a label selector of =, !=, in, notin, keys and !keys");
  }
}
