package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.condition.ConditionOperator;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the operations that a rule's preconditions rule out, so that they need not be sent. */
final class OperationGuard {
  private static final Pattern OPERATION =
      Pattern.compile("\\{\\{\\s*request\\.operation\\s*(?:\\|\\|\\s*'\\w*'\\s*)?}}");

  private OperationGuard() {}

  /** The operations for which these preconditions can hold. */
  static Set<Operation> operationsOf(Field preconditions) {
    boolean oldForm = preconditions.value() instanceof ListValue;
    List<Field> all = (oldForm ? preconditions : preconditions.get("all")).list();
    List<Field> any = preconditions.get("any").list();
    Set<Operation> operations = EnumSet.allOf(Operation.class);
    operations.removeIf(
        operation ->
            !all.stream().allMatch(each -> mayHold(each, operation))
                || !(any.isEmpty() || any.stream().anyMatch(each -> mayHold(each, operation))));
    return operations;
  }

  private static boolean mayHold(Field condition, Operation operation) {
    if (!OPERATION.matcher(condition.get("key").value().text()).matches()) {
      return true;
    }
    Value value = VariableTemplate.compile(condition.get("value").value()).constant();
    ConditionOperator operator = ConditionOperator.read(condition.get("operator"));
    return value == null
        || operator.test(new StringValue(operation.name()), value, Steps.unlimited());
  }
}
