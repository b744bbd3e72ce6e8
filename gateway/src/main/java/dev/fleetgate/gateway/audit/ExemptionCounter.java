package dev.fleetgate.gateway.audit;

import com.google.common.collect.Multiset;
import java.util.List;

/** Counts the findings that each exemption lifts in an audit. */
public record ExemptionCounter(Multiset<ExemptionId> lifted) implements AuditListener {
  @Override
  public void evaluated(ObjectRef object, List<AuditViolation> violations) {
    for (AuditViolation violation : violations) {
      if (violation.exemption() != null) {
        lifted.add(violation.exemption());
      }
    }
  }
}
