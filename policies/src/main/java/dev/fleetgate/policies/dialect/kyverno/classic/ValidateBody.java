package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.cel.CelRule;
import dev.fleetgate.policies.dialect.kyverno.podsecurity.PodSecurityRule;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableQuery;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.ListValue;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A rule's {@code validate}.
 *
 * @param allowsExisting an UPDATE is let through if the old object fails the rule too
 */
record ValidateBody(
    RuleCheck check, FailureAction action, boolean allowsExisting, VariableReads messageReads) {
  private static final List<String> IN_FOREACH =
      List.of("pattern", "anyPattern", "deny", "foreach");
  private static final List<String> IN_RULE =
      List.of("pattern", "anyPattern", "deny", "foreach", "podSecurity", "cel");

  /** Null after reporting an error. */
  static @Nullable ValidateBody read(
      Field rule, RuleSource source, PolicyOptions policy, FailureAction ofPolicy) {
    Field validate = rule.get("validate");
    expectKeys(
        validate,
        IN_RULE,
        "message",
        "failureAction",
        "failureActionOverrides",
        "allowExistingViolations",
        "assert");
    RuleMessage message = RuleMessage.read(validate.get("message"), source);
    FailureAction action = ofPolicy.forRule(validate);
    boolean allowsExisting = PolicyOptions.onUnlessFalse(validate.get("allowExistingViolations"));
    String kind = onlyKey(validate, IN_RULE);
    if (rule.get("celPreconditions").present() && !kind.equals("cel")) {
      rule.get("celPreconditions").error("works only with validate.cel; use preconditions");
    } else if (kind.equals("cel") && !rule.get("context").list().isEmpty()) {
      rule.get("context")
          .error("is not visible to validate.cel; use cel.variables or cel.paramRef");
    }
    RuleCheck check =
        switch (kind) {
          case "cel" -> new CelCheck(CelRule.read(policy.name(), rule));
          case "podSecurity" -> new PodSecurityRuleCheck(PodSecurityRule.read(validate.get(kind)));
          default -> readCheck(validate, kind, message, source, 0);
        };
    // Kyverno does not look at the overrides for this, and takes any preconditions for unmet.
    boolean allows =
        allowsExisting
            && action.enforcesElsewhere()
            && !kind.equals("cel")
            && !rule.get("preconditions").present();
    return check == null
        ? null
        : new ValidateBody(check, action, allows, message.template().reads());
  }

  private static @Nullable RuleCheck readCheck(
      Field holder, String kind, RuleMessage message, RuleSource source, int nesting) {
    Field field = holder.get(kind);
    if (field.value() instanceof ListValue list && list.size() == 0 && !kind.equals("pattern")) {
      field.warn("is empty, so it checks nothing");
    }
    return switch (kind) {
      case "pattern", "anyPattern" -> PatternCheck.read(field, kind.equals("anyPattern"), message);
      case "deny" -> DenyCheck.read(field, message, source);
      case "foreach" ->
          new ForEachCheck(
              field.list().stream()
                  .flatMap(loop -> Stream.ofNullable(readLoop(loop, message, source, nesting)))
                  .toList());
      default -> null;
    };
  }

  private static ForEachCheck.@Nullable Loop readLoop(
      Field loop, RuleMessage message, RuleSource source, int nesting) {
    expectKeys(loop, IN_FOREACH, "list", "elementScope", "context", "preconditions");
    VariableQuery list = source.query(loop.get("list"));
    Field scope = loop.get("elementScope");
    RuleCheck body = readCheck(loop, onlyKey(loop, IN_FOREACH), message, source, nesting + 1);
    return body == null
        ? null
        : new ForEachCheck.Loop(
            list,
            scope.present() ? scope.flag() : null,
            RuleContext.read(loop.get("context"), source),
            source.conditions(loop.get("preconditions")),
            body,
            nesting);
  }

  private static void expectKeys(Field holder, List<String> checks, String... others) {
    holder.keys(Stream.concat(checks.stream(), Stream.of(others)).toArray(String[]::new));
  }

  /** Empty after reporting that there is not exactly one. */
  private static String onlyKey(Field holder, List<String> keys) {
    List<String> present = keys.stream().filter(key -> holder.get(key).present()).toList();
    if (present.size() != 1) {
      holder.error("needs exactly one of " + String.join(", ", keys));
      return "";
    }
    return present.get(0);
  }
}
