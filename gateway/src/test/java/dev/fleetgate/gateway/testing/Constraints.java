package dev.fleetgate.gateway.testing;

import java.util.Locale;

/** Writes Gatekeeper policies. */
public final class Constraints {
  private Constraints() {}

  /** A template whose one rule has this body, and its constraint. {@code spec} is in flow style. */
  public static String rego(String kind, String body, String spec) {
    return """
        apiVersion: templates.gatekeeper.sh/v1
        kind: ConstraintTemplate
        metadata: {name: %2$s}
        spec:
          crd: {spec: {names: {kind: %1$s}}}
          targets:
            - target: admission.k8s.gatekeeper.sh
              rego: |
                package check
                violation[{"msg": msg}] { %3$s }
        ---
        apiVersion: constraints.gatekeeper.sh/v1beta1
        kind: %1$s
        metadata: {name: %2$s}
        spec: {%4$s}
        """
        .formatted(kind, kind.toLowerCase(Locale.ROOT), body, spec);
  }
}
