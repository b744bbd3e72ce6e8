package dev.fleetgate.policies.language.rego.compile;

import dev.fleetgate.policies.language.rego.builtin.Builtin;
import dev.fleetgate.policies.language.rego.value.RegoMeter;
import dev.fleetgate.policies.language.rego.value.SetValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.analysis.AbstractOperators;
import dev.fleetgate.policies.spi.analysis.AbstractValue;
import dev.fleetgate.policies.spi.analysis.AbstractValue.Kind;
import dev.fleetgate.policies.spi.analysis.Assumptions;
import dev.fleetgate.policies.support.budget.BudgetExceeded;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;

/**
 * Applies references and built-in functions to abstract values.
 *
 * @param steps for all the calls whose arguments are known
 */
record AbstractBuiltins(Assumptions assumptions, Steps steps) {
  /** {@code owner[key]}. */
  AbstractValue step(AbstractValue owner, AbstractValue key) {
    if (owner.kind() == Kind.MISSING || owner.isNull()) {
      return AbstractValue.MISSING.after(owner);
    }
    boolean asksForMember =
        owner.kind() == Kind.SET
            ? key.isKnown()
            : owner.hasKnownItems() && key.value() instanceof StringValue;
    if (!asksForMember) {
      return AbstractOperators.select(owner, key, assumptions);
    }
    if (!key.isScalar()) {
      return (owner.value().items().contains(key.value()) ? key : AbstractValue.UNKNOWN)
          .after(owner, key);
    }
    AbstractValue found = AbstractOperators.contains(owner, key);
    if (found.is(false) || owner.kind() == Kind.LIST) {
      return AbstractValue.MISSING.after(found);
    }
    return (found.is(true) ? key : owner.anyItem()).after(found);
  }

  AbstractValue apply(Routine.BuiltIn function, List<AbstractValue> all) {
    AbstractValue estimate = byName(function.name(), all);
    // The one relation, walk, has a solution for each of the pairs that it returns.
    if (estimate.kind() != Kind.UNKNOWN
        || !function.builtin().isPure()
        || function.name().equals("walk")) {
      return estimate;
    } else if (all.stream().allMatch(AbstractValue::isKnown)) {
      return call(function.builtin(), all).after(estimate);
    }
    return all.size() == 1 ? callOnEach(function.builtin(), all.get(0)).after(estimate) : estimate;
  }

  /** As for {@code lower} of any item of a long list. */
  private AbstractValue callOnEach(Builtin function, AbstractValue text) {
    if (text.kind() != Kind.ONE_OF
        || !text.alternatives().allMatch(StringValue.class::isInstance)) {
      return AbstractValue.UNKNOWN;
    }
    return AbstractValue.either(
            text.alternatives()
                .map(each -> call(function, List.of(AbstractValue.constant(each))))
                .toList())
        .orElse(AbstractValue.UNKNOWN);
  }

  private AbstractValue call(Builtin function, List<AbstractValue> arguments) {
    RegoMeter meter = new RegoMeter(steps);
    try {
      Value result =
          function.call(
              arguments.stream().map(each -> valueOf(each, meter)).toArray(Value[]::new), meter);
      if (result instanceof SetValue set) {
        return AbstractValue.collection(
                Kind.SET, set.toList().items().stream().map(AbstractValue::known).toList())
            .orElse(AbstractValue.UNKNOWN);
      }
      return result == null ? AbstractValue.MISSING : AbstractValue.computed(result, arguments);
    } catch (BudgetExceeded | Steps.Exhausted tooCostly) {
      return AbstractValue.UNKNOWN;
    }
  }

  private static Value valueOf(AbstractValue known, RegoMeter meter) {
    return known.kind() == Kind.SET ? SetValue.copyOf(known.value().items(), meter) : known.value();
  }

  private AbstractValue byName(String function, List<AbstractValue> all) {
    return switch (function) {
      case "equal" -> AbstractOperators.equal(all.get(0), all.get(1));
      case "neq" -> AbstractOperators.not(AbstractOperators.equal(all.get(0), all.get(1)));
      case "gt" -> AbstractOperators.greater(all.get(0), all.get(1));
      case "internal.member_2" -> AbstractOperators.contains(all.get(1), all.get(0));
      case "count" -> AbstractOperators.size(all.get(0));
      case "is_null" -> AbstractOperators.equal(all.get(0), AbstractValue.constant(NullValue.NULL));
      case "is_object" ->
          all.get(0).isNull() ? AbstractValue.FALSE.after(all) : AbstractValue.from(all);
      case "object.get" -> get(all.get(0), all.get(1), all.get(2));
      // A message may quote the user.
      case "sprintf", "concat" -> RegoAnalyzer.holding(all);
      default -> AbstractValue.from(all);
    };
  }

  private AbstractValue get(AbstractValue owner, AbstractValue key, AbstractValue fallback) {
    if (owner.isNull()) {
      return AbstractValue.MISSING.after(owner);
    }
    if (key.kind() != Kind.LIST && !key.isScalar() && owner.kind() != Kind.MAP) {
      return AbstractValue.from(List.of(owner, key, fallback));
    }
    AbstractValue value = owner.after(key);
    List<AbstractValue> path =
        key.kind() == Kind.LIST
            ? key.value().items().stream().map(AbstractValue::known).toList()
            : List.of(key);
    for (AbstractValue name : path) {
      value = step(value, name);
    }
    return switch (value.kind()) {
      case MISSING -> fallback.after(value);
      case UNKNOWN, USER, ONE_OF ->
          AbstractValue.either(List.of(value, fallback))
              .orElse(RegoAnalyzer.holding(List.of(value, fallback)));
      default -> value;
    };
  }
}
