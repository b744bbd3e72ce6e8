package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.engine.Decision;
import dev.fleetgate.policies.engine.SetContact;
import dev.fleetgate.policies.model.source.Location;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that SARIF says of a request, before the clusters that share it are joined. */
record SarifFinding(Rule rule, String level, String message) {
  private static final String ERROR = "error";
  private static final String WARNING = "warning";

  /**
   * @param definedAt null for a check that is not a policy
   */
  record Rule(String id, String title, @Nullable Location definedAt, SetContact contact) {
    static final Rule UNKNOWN_NAMESPACE =
        new Rule("fleetgate/unknown-namespace", "The object's namespace does not exist");
    static final Rule API_SERVER =
        new Rule("fleetgate/api-server", "The API server itself refuses the object");
    static final Rule UNDECIDED =
        new Rule("fleetgate/undecided", "A fact that the verdict needs is unavailable");

    private Rule(String id, String title) {
      this(id, title, null, SetContact.NONE);
    }

    static Rule of(ReviewResult.PolicyRemark remark) {
      return new Rule(
          remark.set() + "/" + remark.policy(),
          "Policy " + remark.policy() + " of set " + remark.set(),
          remark.definedAt(),
          remark.contact());
    }
  }

  /** Mutations and exempted findings ask nothing of a developer, so they open no alert. */
  static List<SarifFinding> of(ReviewResult.Answer answer) {
    String denial = answer.allowed() ? WARNING : ERROR;
    List<SarifFinding> findings = new ArrayList<>();
    for (ReviewResult.PolicyRemark remark : answer.remarks()) {
      String level =
          switch (remark.effect()) {
            case DENY -> denial;
            case WARN -> WARNING;
            case AUDIT, SHADOW -> "note";
            case MUTATE, EXEMPTED, UNDETERMINED -> "";
          };
      if (!level.isEmpty()) {
        findings.add(new SarifFinding(Rule.of(remark), level, remark.message()));
      }
    }
    if (answer.undecided()) {
      String cause = answer.allowed() ? String.join("\n", answer.warnings()) : answer.message();
      findings.add(new SarifFinding(Rule.UNDECIDED, ERROR, cause));
    } else if (answer.verdict() == Decision.Verdict.UNKNOWN_NAMESPACE) {
      findings.add(new SarifFinding(Rule.UNKNOWN_NAMESPACE, denial, answer.message()));
    } else if (!answer.allowed() && findings.stream().noneMatch(each -> each.level.equals(ERROR))) {
      findings.add(new SarifFinding(Rule.API_SERVER, ERROR, answer.message()));
    }
    return findings;
  }
}
