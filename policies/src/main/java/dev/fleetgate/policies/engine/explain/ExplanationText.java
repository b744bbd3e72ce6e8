package dev.fleetgate.policies.engine.explain;

import com.google.common.base.CharMatcher;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import dev.fleetgate.policies.engine.Mode;
import dev.fleetgate.policies.engine.PolicyResult;
import dev.fleetgate.policies.engine.PolicySetScope;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.spi.exemption.Exemption;
import java.util.ArrayList;
import java.util.List;

/** Explanations for a terminal: in full where a policy matched, and in a line where it did not. */
final class ExplanationText {
  private static final CharMatcher CONTROL = CharMatcher.javaIsoControl();

  private ExplanationText() {}

  static List<String> of(List<PolicyExplanation> policies) {
    List<String> lines = new ArrayList<>();
    Multiset<String> notRun = LinkedHashMultiset.create();
    for (PolicyExplanation explanation : policies) {
      if (explanation.outcome() == PolicyOutcome.NOT_RUN) {
        notRun.add(explanation.why());
      } else if (explanation.outcome() == PolicyOutcome.NOT_MATCHED) {
        lines.add("not matched: " + title(explanation) + ": " + explanation.why());
        explanation.facts().forEach(fact -> lines.add("  " + fact.line()));
      } else {
        inFull(explanation, lines);
      }
    }
    notRun.forEachEntry(
        (why, count) ->
            lines.add("not run (" + count + (count == 1 ? " policy): " : " policies): ") + why));
    return lines.stream().map(line -> CONTROL.collapseFrom(line, ' ')).toList();
  }

  private static String title(PolicyExplanation explanation) {
    PolicySetScope scope = explanation.source().scope();
    String set = scope.set().isEmpty() ? "" : " in " + scope.set();
    String mode = scope.mode() == Mode.ENFORCE ? "" : ", " + EnumNames.of(scope.mode()) + " mode";
    return explanation.source().policy().name() + " (" + explanation.role() + set + mode + ")";
  }

  private static void inFull(PolicyExplanation explanation, List<String> lines) {
    Location location = explanation.source().policy().location();
    lines.add(EnumNames.of(explanation.outcome()) + ": " + title(explanation) + " at " + location);
    if (!explanation.why().isEmpty()) {
      lines.add("  " + explanation.why());
    }
    for (PolicyExplanation.Entry entry : explanation.findings()) {
      lines.add(
          "  " + entry.check() + ": " + EnumNames.of(entry.effect()) + ": " + entry.message());
    }
    if (explanation.moreFindings() > 0) {
      lines.add("  and " + explanation.moreFindings() + " more");
    }
    explanation.evidence().lines().forEach(line -> lines.add("  " + line));
    if (explanation.paths().size() > PolicyResult.Changed.PATHS_NAMED) {
      lines.add("  paths: " + String.join(", ", explanation.paths()));
    }
    explanation.facts().forEach(fact -> lines.add("  " + fact.line()));
    if (explanation.exemption() != null) {
      Exemption exemption = explanation.exemption().exemption();
      String until = exemption.expires() == null ? "" : " until " + exemption.expires();
      String why =
          exemption.reason().isEmpty() ? "" : ": " + ExplanationLimits.cut(exemption.reason());
      lines.add("  lifted by " + exemption.name() + " at " + exemption.location() + until + why);
    }
  }
}
