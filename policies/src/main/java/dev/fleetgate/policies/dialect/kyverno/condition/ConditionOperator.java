package dev.fleetgate.policies.dialect.kyverno.condition;

import com.google.common.base.CaseFormat;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;

/** Compares a condition's key with its value. Types that do not go together give false. */
public enum ConditionOperator {
  EQUALS,
  NOT_EQUALS,
  IN,
  NOT_IN,
  ANY_IN,
  ALL_IN,
  ANY_NOT_IN,
  ALL_NOT_IN,
  GREATER_THAN,
  GREATER_THAN_OR_EQUALS,
  LESS_THAN,
  LESS_THAN_OR_EQUALS,
  DURATION_GREATER_THAN,
  DURATION_GREATER_THAN_OR_EQUALS,
  DURATION_LESS_THAN,
  DURATION_LESS_THAN_OR_EQUALS;

  /** {@code Equal} and {@code NotEqual} are older spellings. */
  public static ConditionOperator read(Field name) {
    return switch (name.required().value().text()) {
      case "Equal" -> EQUALS;
      case "NotEqual" -> NOT_EQUALS;
      default -> name.choice(CaseFormat.UPPER_CAMEL, EQUALS);
    };
  }

  public boolean test(Value key, Value value, Steps steps) {
    steps.take(2);
    return switch (this) {
      case EQUALS -> OperandEquality.of(key, value, steps) == OperandEquality.SAME;
      case NOT_EQUALS -> OperandEquality.of(key, value, steps) == OperandEquality.DIFFERENT;
      case IN, NOT_IN, ANY_IN, ALL_IN, ANY_NOT_IN, ALL_NOT_IN ->
          new Membership(this, steps).test(key, value);
      case GREATER_THAN -> OperandOrder.of(key, value, steps) > 0;
      case GREATER_THAN_OR_EQUALS -> OperandOrder.of(key, value, steps) >= 0;
      case LESS_THAN -> OperandOrder.of(key, value, steps) < 0;
      case LESS_THAN_OR_EQUALS -> OperandOrder.of(key, value, steps) <= 0;
      case DURATION_GREATER_THAN -> OperandOrder.ofDurations(key, value, steps) > 0;
      case DURATION_GREATER_THAN_OR_EQUALS -> OperandOrder.ofDurations(key, value, steps) >= 0;
      case DURATION_LESS_THAN -> OperandOrder.ofDurations(key, value, steps) < 0;
      case DURATION_LESS_THAN_OR_EQUALS -> OperandOrder.ofDurations(key, value, steps) <= 0;
    };
  }
}
