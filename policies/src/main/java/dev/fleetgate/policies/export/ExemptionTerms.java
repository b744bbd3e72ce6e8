package dev.fleetgate.policies.export;

import static dev.fleetgate.policies.spi.export.CelSource.all;
import static dev.fleetgate.policies.spi.export.CelSource.any;

import dev.fleetgate.policies.engine.Engine;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.spi.exemption.ExemptionScope;
import dev.fleetgate.policies.spi.exemption.Patterns;
import dev.fleetgate.policies.spi.export.CelSource;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.export.RequestTerms;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.support.golang.GoGlob;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Writes a policy's exemptions in CEL, as {@link ExemptionScope} matches them. */
final class ExemptionTerms {
  private static final Pattern PLAIN = Pattern.compile("[^*?\\[\\]{}\\\\]*");
  private static final String NAME = "objectName";

  /** Each pattern is tried on all of a user's groups, and the total must stay within CEL's cost. */
  private static final int MAX_GROUP_PATTERNS = 200;

  private ExemptionTerms() {}

  /** Those that have not expired, and that are for this cluster. */
  static List<ScopedPolicy.ScopedExemption> active(
      ScopedPolicy<?> policy, Engine engine, Instant now) {
    return policy.exemptions().stream()
        .filter(
            each ->
                each.exemption().isActive(now)
                    && each.exemption().scope().includesCluster(engine.cluster(), engine.labels()))
        .toList();
  }

  /** Filters that hold for a request which is not exempt. */
  static List<NamedExpression> filters(Policy policy, List<ScopedPolicy.ScopedExemption> exemptions)
      throws NotExportableException {
    if (exemptions.stream().mapToInt(ExemptionTerms::groupPatterns).sum() > MAX_GROUP_PATTERNS) {
      throw new NotExportableException(
          "its exemptions name more than " + MAX_GROUP_PATTERNS + " groups for all namespaces");
    }
    return List.of(
        new NamedExpression("not-exempt", CelSource.not(anyOf(policy, exemptions, false))),
        new NamedExpression("not-exempt-by-label", CelSource.not(anyOf(policy, exemptions, true))));
  }

  private static int groupPatterns(ScopedPolicy.ScopedExemption each) {
    ExemptionScope scope = each.exemption().scope();
    return scope.groups() == null || !scope.namespaces().texts().contains("*")
        ? 0
        : (int) scope.groups().texts().stream().filter(text -> !text.equals("*")).count();
  }

  /** Those that know an object by the same name share the expression for it. */
  private static String anyOf(
      Policy policy, List<ScopedPolicy.ScopedExemption> exemptions, boolean byLabel)
      throws NotExportableException {
    Map<String, List<String>> byNaming = new LinkedHashMap<>();
    for (ScopedPolicy.ScopedExemption each : exemptions) {
      ExemptionScope scope = each.exemption().scope();
      if (scope.namespaceSelector().isEmpty() != byLabel) {
        String naming = scope.names().texts().contains("*") ? "" : scope.naming().expression();
        byNaming
            .computeIfAbsent(naming, unused -> new ArrayList<>())
            .add(
                all(
                    RequestTerms.inside(each.scope().namespaces()),
                    covers(scope),
                    each.exemption().condition().nativeForm(policy)));
      }
    }
    List<String> terms = new ArrayList<>();
    byNaming.forEach(
        (naming, covered) ->
            terms.add(naming.isEmpty() ? any(covered) : withObjectName(naming, any(covered))));
    return any(terms);
  }

  /** Lets the condition refer to the name that {@code naming} computes. */
  static String withObjectName(String naming, String condition) {
    return "[" + naming + "].exists(" + NAME + ", " + condition + ")";
  }

  /** Whether the object has the exemption's kind and name. For use {@link #withObjectName}. */
  static String namesObject(ExemptionScope scope) {
    return all(matches(scope.kinds(), RequestTerms.KIND), matches(scope.names(), NAME));
  }

  private static String covers(ExemptionScope scope) {
    return all(
        matches(scope.namespaces(), RequestTerms.NAMESPACE),
        matches(scope.kinds(), RequestTerms.KIND),
        matches(scope.users(), "request.userInfo.?username.orValue('')"),
        matches(scope.names(), NAME),
        hasGroup(scope),
        selectsNamespace(scope));
  }

  static String hasGroup(ExemptionScope scope) {
    Patterns groups = scope.groups();
    return groups == null
        ? CelSource.TRUE
        : "request.userInfo.?groups.orValue([]).exists(group, " + matches(groups, "group") + ")";
  }

  /** Only by stored labels, so that a Namespace cannot exempt itself. */
  static String selectsNamespace(ExemptionScope scope) {
    if (scope.namespaceSelector().isEmpty()) {
      return CelSource.TRUE;
    }
    return CelSource.choose(
        RequestTerms.NAMESPACED,
        RequestTerms.selects(scope.namespaceSelector(), "dyn(namespaceObject)"),
        all(
            RequestTerms.FOR_NAMESPACE,
            "oldObject != null",
            RequestTerms.selects(scope.namespaceSelector(), "oldObject")));
  }

  static String matches(Patterns patterns, String subject) {
    if (patterns.texts().contains("*")) {
      return CelSource.TRUE;
    }
    List<String> terms = new ArrayList<>();
    List<String> plain = patterns.texts().stream().filter(PLAIN.asMatchPredicate()).toList();
    if (!plain.isEmpty()) {
      terms.add(subject + " in " + CelSource.strings(plain));
    }
    patterns.texts().stream()
        .filter(PLAIN.asMatchPredicate().negate())
        .flatMap(glob -> GoGlob.toRegex(glob, ".").stream())
        .forEach(regex -> terms.add(RequestTerms.matchesRegex(regex, subject)));
    return any(terms);
  }
}
