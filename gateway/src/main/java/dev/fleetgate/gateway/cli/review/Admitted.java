package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.fact.FactKey;
import java.util.List;
import java.util.Map;

/**
 * How far a request came on its way through admission. Nothing in it is redacted.
 *
 * @param request as the last step that it reached was given it
 * @param phases none if the gateway was not asked
 * @param rejection why the API server itself refuses the object; empty if it does not
 * @param notSent why the API server does not ask the gateway; empty if it does
 * @param unread the cause for each fact that the simulated API server had to do without
 */
record Admitted(
    AdmissionRequest request,
    List<Evaluated> phases,
    String rejection,
    String notSent,
    Map<FactKey, String> unread) {
  boolean allowed() {
    return rejection.isEmpty() && phases.stream().allMatch(phase -> phase.decision().allowed());
  }

  MapValue object() {
    return (MapValue) request.object();
  }
}
