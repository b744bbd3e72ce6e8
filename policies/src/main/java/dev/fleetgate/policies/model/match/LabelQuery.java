package dev.fleetgate.policies.model.match;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a label selector in the syntax of a query, which is also that of {@code kubectl -l}. */
public final class LabelQuery {
  private static final String WORD = "([^\\s,()=!<>]*+)";
  private static final Pattern TERM =
      Pattern.compile(
          "\\s*+(!?)\\s*+%1$s\\s*+(?:(==?|!=)\\s*+%1$s|(in|notin)\\s*+\\(([^()]*+)\\))?\\s*+(,|\\z)"
              .formatted(WORD));

  private LabelQuery() {}

  /** Empty if the syntax is wrong. The keys and values need not be valid for a label. */
  public static Optional<LabelSelector> parse(String text) {
    List<LabelSelector.Requirement> requirements = new ArrayList<>();
    Matcher term = TERM.matcher(text);
    for (boolean more = !text.isBlank(); more; term.region(term.end(), text.length())) {
      LabelSelector.Requirement next = term.lookingAt() ? requirement(term) : null;
      if (next == null) {
        return Optional.empty();
      }
      requirements.add(next);
      more = term.group(7).equals(",");
    }
    return Optional.of(new LabelSelector(List.copyOf(requirements)));
  }

  private static LabelSelector.@Nullable Requirement requirement(Matcher term) {
    boolean negated = !term.group(1).isEmpty();
    String key = term.group(2);
    String operator = term.group(3) != null ? term.group(3) : term.group(5);
    if (operator == null) {
      return new LabelSelector.Requirement(
          key,
          negated ? LabelSelector.Operator.DOES_NOT_EXIST : LabelSelector.Operator.EXISTS,
          List.of());
    } else if (negated) {
      return null;
    }
    return new LabelSelector.Requirement(
        key,
        operator.equals("!=") || operator.equals("notin")
            ? LabelSelector.Operator.NOT_IN
            : LabelSelector.Operator.IN,
        term.group(3) != null
            ? List.of(term.group(4))
            : Splitter.on(',').trimResults().splitToList(term.group(6)));
  }
}
