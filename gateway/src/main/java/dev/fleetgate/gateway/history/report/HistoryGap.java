package dev.fleetgate.gateway.history.report;

import dev.fleetgate.policies.model.value.EnumNames;
import dev.fleetgate.policies.model.value.MapValue;
import java.time.Instant;

/** A time for which a cluster's history may be incomplete, or in which it was not protected. */
record HistoryGap(Type type, Instant from, Instant to, String detail) {
  enum Type {
    NO_GATEWAY("no gateway served the cluster, or none could write to the database"),
    GATEWAY_LOST(
        "a gateway was killed or could not reach the database, and what it had not saved is missing"),
    CLUSTER_REMOVED("the cluster left the fleet, and its violations are no longer tracked"),
    DATABASE_DOWN(
        "the database was down, so writes were queued; any that were lost have a gap of their own"),
    WRITES_LOST("writes to the database were lost"),
    NOT_AUDITED("no gateway that writes to this database audited the cluster"),
    OTHER_REPLICAS(
        "other replicas keep histories of their own, so their hits and audits are missing here"),
    DUPLICATE_NAME(
        "gateways with different configurations audited a cluster of this name, and their findings are mixed"),
    AUDIT_INCOMPLETE("audits could not see everything"),
    SUSPENDED("the cluster's webhooks were suspended"),
    UNREGISTERED("the cluster's webhooks were not registered"),
    UNREACHABLE("the gateway could not reach the cluster"),
    INTERRUPTED(
        "the cluster's webhooks were changed, deleted or replaced, and may have been suspended");

    private final String text;

    Type(String text) {
      this.text = text;
    }
  }

  MapValue describe(String cluster, Instant now) {
    return MapValue.builder()
        .put("cluster", cluster)
        .put("from", from.toString())
        .put("to", to.toString())
        .put("cause", detail.isEmpty() ? type.text : type.text + ": " + detail)
        .put("type", EnumNames.of(type))
        .put("ongoing", !to.isBefore(now))
        .build();
  }
}
