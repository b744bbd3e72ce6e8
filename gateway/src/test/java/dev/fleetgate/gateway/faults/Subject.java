package dev.fleetgate.gateway.faults;

import java.util.List;
import java.util.Locale;

/** What an answer can show. Each write gives its subject a stamp that no other write has. */
enum Subject {
  /** A label of the request's Namespace. */
  NAMESPACE,
  /** A CEL policy's param in that namespace, which is a custom resource. */
  PARAM,
  /** A ConfigMap in that namespace, as Gatekeeper's inventory has it. */
  CLAIM,
  /** A constant in the policy files. */
  POLICY;

  /** The stamp of what does not exist. */
  static final String ABSENT = "absent";

  static final List<Subject> IN_CLUSTERS = List.of(NAMESPACE, PARAM, CLAIM);

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
