package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.kubernetes.FieldMask;
import dev.fleetgate.policies.model.patch.PatchException;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a mutate rule, or one turn of its {@code foreach}, does to an object. */
sealed interface MutateBody permits PatchTemplate, ForEachMutation {
  String MERGE = "patchStrategicMerge";
  String JSON_PATCH = "patchesJson6902";
  String FOREACH = "foreach";

  /** The same instance if it changes nothing. The exception's message is the rule's. */
  MapValue apply(MapValue object, RuleVariables variables) throws PatchException;

  MutateBody link(LinkContext context);

  VariableReads reads();

  /** Of its own context entries, once it is linked. */
  Requirements requirements();

  /** The fields that it may fill with something other than its own literals. */
  FieldMask computedFields();

  /** Null after reporting a mistake. */
  static @Nullable MutateBody read(Field rule, RuleSource source) {
    Field mutate =
        rule.get("mutate")
            .keys(MERGE, JSON_PATCH, FOREACH, "targets", "mutateExistingOnPolicyUpdate");
    if (rule.get("celPreconditions").present()) {
      rule.get("celPreconditions").error("works only with validate.cel");
    }
    String key = onlyKey(mutate);
    if (key == null) {
      return null;
    }
    return key.equals(FOREACH)
        ? ForEachMutation.read(mutate.get(FOREACH), source, 0)
        : PatchTemplate.ofRule(rule, key);
  }

  /** Null after reporting that there is not exactly one. An empty text or list counts as none. */
  static @Nullable String onlyKey(Field holder) {
    List<String> given = new ArrayList<>();
    if (holder.get(MERGE).present()) {
      given.add(MERGE);
    }
    if (!holder.get(JSON_PATCH).string().isEmpty()) {
      given.add(JSON_PATCH);
    }
    if (!holder.get(FOREACH).list().isEmpty()) {
      given.add(FOREACH);
    }
    if (given.size() != 1) {
      holder.error("needs exactly one of " + String.join(", ", MERGE, JSON_PATCH, FOREACH));
      return null;
    }
    return given.get(0);
  }
}
