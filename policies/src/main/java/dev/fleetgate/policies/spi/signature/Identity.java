package dev.fleetgate.policies.spi.signature;

import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.Map;
import java.util.TreeMap;

/**
 * Whom a keyless certificate must name. All of its parts must match.
 *
 * @param subject matches any of the subject alternative names
 * @param extensions by object identifier, or by a name in {@link #EXTENSIONS}
 */
public record Identity(TextMatch issuer, TextMatch subject, Map<String, TextMatch> extensions) {
  /** The arc of Fulcio's extensions. */
  public static final String FULCIO = "1.3.6.1.4.1.57264.1.";

  /** cosign's names for Fulcio's extensions, and their identifiers. */
  public static final Map<String, String> EXTENSIONS =
      Map.of(
          "oidcIssuer", FULCIO + 1,
          "githubWorkflowTrigger", FULCIO + 2,
          "githubWorkflowSha", FULCIO + 3,
          "githubWorkflowName", FULCIO + 4,
          "githubWorkflowRepository", FULCIO + 5,
          "githubWorkflowRef", FULCIO + 6);

  public Identity {
    extensions = Map.copyOf(extensions);
  }

  public Identity(TextMatch issuer, TextMatch subject) {
    this(issuer, subject, Map.of());
  }

  void validate() {
    if (issuer.pattern().isEmpty() || subject.pattern().isEmpty()) {
      throw new IllegalArgumentException("a keyless identity needs an issuer and a subject");
    }
    issuer.validate();
    subject.validate();
    extensions.forEach(
        (name, value) -> {
          if (!EXTENSIONS.containsKey(name) && !name.startsWith(FULCIO)) {
            throw new IllegalArgumentException(
                "an identity names an unknown certificate extension");
          }
          value.validate();
        });
  }

  Value encode() {
    MapValue.Builder sorted = MapValue.builder();
    new TreeMap<>(extensions).forEach((name, value) -> sorted.put(name, value.encode()));
    return ListValue.of(issuer.encode(), subject.encode(), sorted.build());
  }
}
