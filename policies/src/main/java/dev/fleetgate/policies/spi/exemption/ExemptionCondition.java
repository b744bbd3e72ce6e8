package dev.fleetgate.policies.spi.exemption;

import dev.fleetgate.policies.spi.export.CelSource;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Policy;

/** What an exemption's dialect asks of a policy and a request, beyond the exemption's scope. */
public interface ExemptionCondition {
  ExemptionCondition NONE =
      new ExemptionCondition() {
        @Override
        public boolean canLift(Policy policy) {
          return true;
        }

        @Override
        public boolean holds(Policy policy, Evaluation evaluation) {
          return true;
        }

        @Override
        public String nativeForm(Policy policy) {
          return CelSource.TRUE;
        }
      };

  /** False for a policy that it is not written for, though the name matches. */
  boolean canLift(Policy policy);

  /**
   * Asked before the policy runs, if the exemption is active and its scope covers the request. It
   * may read only the facts that the policy's requirements allow for.
   */
  boolean holds(Policy policy, Evaluation evaluation);

  /** {@link #holds} in CEL, for the policy's native form. */
  default String nativeForm(Policy policy) throws NotExportableException {
    throw new NotExportableException("one of its exemptions has conditions with no form in CEL");
  }
}
