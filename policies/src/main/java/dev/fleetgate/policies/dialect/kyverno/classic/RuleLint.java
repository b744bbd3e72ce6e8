package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.pattern.Anchor;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.List;

/** Refuses the rules that do not run here, and those that Kyverno refuses for good reason. */
final class RuleLint {
  private RuleLint() {}

  /** Exports of older releases, and charts, leave the sections that a rule does not use empty. */
  static Field withoutEmptySections(Field written) {
    Field rule = written;
    for (String key : List.of("validate", "mutate")) {
      if (rule.get(key).value().equals(MapValue.EMPTY)) {
        rule = rule.with(key, NullValue.NULL);
      }
    }
    for (String key : List.of("generate", "verifyImages", "imageExtractors", "celPreconditions")) {
      if (rule.get(key).present() && isEmpty(rule.get(key).value())) {
        rule = rule.with(key, NullValue.NULL);
      }
    }
    return rule;
  }

  private static boolean isEmpty(Value value) {
    return value instanceof MapValue map
        ? map.keys().stream().allMatch(key -> isEmpty(map.at(key)))
        : value.isNull() || (value instanceof ListValue list && list.size() == 0);
  }

  /** Whether it reported a feature that keeps the rule from being read any further. */
  static boolean refuses(Field rule, RuleSource source) {
    Field validate = rule.get("validate");
    Field mutate = rule.get("mutate");
    if (rule.get("generate").present()) {
      source.refuse(rule.get("generate"), "generate", "Fleetgate creates no objects");

    } else if (!mutate.get("targets").list().isEmpty()) {
      source.refuse(
          mutate.get("targets"),
          "mutate.targets",
          "Fleetgate changes only the object of a request");
    } else if (validate.get("manifests").present()) {
      source.refuse(
          validate.get("manifests"),
          "validate.manifests",
          "Fleetgate verifies no signed manifests");
    } else if (validate.get("assert").value() instanceof MapValue tree && tree.size() > 0) {
      source.refuse(
          validate.get("assert"),
          "validate.assert",
          "Fleetgate runs no assertion trees; write it as a pattern, a deny or CEL");
    } else {
      return false;
    }
    return true;
  }

  static void check(Field rule, RuleSource source) {
    if (rule.get("imageExtractors").present() && !rule.get("verifyImages").present()) {
      rule.get("imageExtractors").error("works only with verifyImages");
    }
    boolean anyKind = Autogen.kindsOf(rule.get("match")).contains("*");
    Field validate = rule.get("validate");
    List<Field> objects = new ArrayList<>(validate.get("anyPattern").list());
    objects.add(validate.get("pattern"));
    objects.add(rule.get("mutate").get("patchStrategicMerge"));
    for (Field object : objects) {
      if (anyKind
          && object.value() instanceof MapValue map
          && map.keys().stream().anyMatch(key -> !Anchor.keyOf(key).equals("metadata"))) {
        object.error("may hold only metadata, since the rule matches every kind");
      }
      checkMetadata(object.get("metadata"));
      checkMetadata(object.get("spec").get("template").get("metadata"));
    }
    VariableLint.check(rule, source);
  }

  /** An unquoted {@code true} never equals a label, and cannot be stored as one. */
  private static void checkMetadata(Field metadata) {
    for (Field texts : List.of(metadata.get("labels"), metadata.get("annotations"))) {
      if (texts.value() instanceof MapValue) {
        texts.members().values().forEach(Field::string);
      }
    }
  }
}
