package dev.fleetgate.policies.dialect.kyverno.pattern;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.DoubleValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.policies.support.golang.GoText;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.math.BigDecimal;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One operator with its operand, such as {@code <=1Gi} or {@code !*:latest}. */
final class PatternComparison implements ScalarPattern {
  /** In the order in which their signs are tried. */
  enum Relation {
    AT_LEAST(">="),
    AT_MOST("<="),
    MORE(">"),
    LESS("<"),
    NOT_EQUAL("!"),
    EQUAL("");

    private final String sign;

    Relation(String sign) {
      this.sign = sign;
    }

    boolean holds(int order) {
      return switch (this) {
        case AT_LEAST -> order >= 0;
        case AT_MOST -> order <= 0;
        case MORE -> order > 0;
        case LESS -> order < 0;
        case NOT_EQUAL -> order != 0;
        case EQUAL -> order == 0;
      };
    }
  }

  private final Relation relation;
  private final OptionalLong duration;
  private final @Nullable BigDecimal quantity;
  private final Wildcard glob;

  PatternComparison(Relation relation, String operand, Steps steps) {
    this.relation = relation;
    this.duration = Measures.duration(operand, steps);
    this.quantity = Measures.quantity(operand, steps);
    this.glob = Wildcard.of(operand);
  }

  /** A sign that stands alone is ordinary text. */
  static PatternComparison parse(String text, Steps steps) {
    Relation found = Relation.EQUAL;
    for (Relation relation : Relation.values()) {
      if (text.length() > 1 && text.startsWith(relation.sign)) {
        found = relation;
        break;
      }
    }
    return new PatternComparison(found, GoText.trim(text.substring(found.sign.length())), steps);
  }

  /** Compares as durations if both sides are such, else as quantities, else as a glob. */
  @Override
  public boolean matches(Value value, Steps steps) {
    String measure = duration.isPresent() || quantity != null ? asMeasure(value, steps) : null;
    if (measure != null && duration.isPresent()) {
      OptionalLong nanos = Measures.duration(measure, steps);
      if (nanos.isPresent()) {
        return relation.holds(Long.compare(nanos.getAsLong(), duration.getAsLong()));
      }
    }
    if (measure != null && quantity != null) {
      BigDecimal amount = Measures.quantity(measure, steps);
      if (amount != null) {
        return relation.holds(amount.compareTo(quantity));
      }
    }
    steps.take(1);
    String text =
        relation == Relation.EQUAL || relation == Relation.NOT_EQUAL ? asText(value, steps) : null;
    return text != null && glob.matches(text, steps::take) == (relation == Relation.EQUAL);
  }

  private static @Nullable String asMeasure(Value value, Steps steps) {
    if (value instanceof DoubleValue number) {
      steps.take(50);
      return GoFormat.fixed(number.value());
    } else if (value instanceof StringValue || value instanceof IntValue) {
      return GoFormat.sprint(value, steps);
    }
    return value.isNull() ? "0" : null;
  }

  private static @Nullable String asText(Value value, Steps steps) {
    if (value instanceof DoubleValue number) {
      steps.take(20);
      return GoFormat.scientific(number.value());
    }
    boolean scalar =
        value instanceof StringValue || value instanceof IntValue || value instanceof BoolValue;
    return scalar ? GoFormat.sprint(value, steps) : null;
  }
}
