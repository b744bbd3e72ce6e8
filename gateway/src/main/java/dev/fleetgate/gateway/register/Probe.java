package dev.fleetgate.gateway.register;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.policies.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.kubernetes.Operation;
import dev.fleetgate.policies.kubernetes.StoredObjects;
import dev.fleetgate.policies.match.Reach;
import dev.fleetgate.policies.value.MapValue;
import dev.fleetgate.policies.value.Value;
import dev.fleetgate.registry.Kind;
import dev.fleetgate.registry.Resource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A labelled dry run that the gateway denies in the cluster's name, which shows that the API server
 * reaches it. The label can only get a request denied.
 */
public final class Probe {
  static final String WEBHOOK = "probe.fleetgate.dev";
  private static final String LABEL = "fleetgate.dev/probe";
  private static final String GREETING = "the probe reached Fleetgate as cluster ";

  /** It starts nothing, even if it were stored. */
  static final Resource TEMPLATES =
      new Resource(new Kind("v1", "PodTemplate"), "podtemplates", true);

  /** Every user may create one, so the gateway's role needs no right to write. */
  public static final Resource SELF_REVIEWS =
      new Resource(
          new Kind("authentication.k8s.io/v1", "SelfSubjectReview"), "selfsubjectreviews", false);

  static final Rules RULES =
      new Rules(
          Stream.of(TEMPLATES, SELF_REVIEWS)
              .map(
                  each ->
                      Reach.ofResource(
                          Set.of(Operation.CREATE), each.kind().group(), each.plural()))
              .flatMap(Rule::of));

  static final MapValue SELECTOR = Manifests.selector(LABEL, "Exists", List.of());
  static final MapValue ONLY_DRY_RUNS =
      Manifests.condition("only-dry-runs", "has(request.dryRun) && request.dryRun");

  private Probe() {}

  static boolean is(Value webhook) {
    return webhook.at("name").text().equals(WEBHOOK);
  }

  /** The message to deny a request with, if it is a probe. */
  public static Optional<String> denial(AdmissionRequest request, String cluster) {
    return request.dryRun() && !StoredObjects.labels(request.object()).at(LABEL).isNull()
        ? Optional.of(GREETING + "\"" + cluster + "\"")
        : Optional.empty();
  }

  /** The cluster that a denial names, if it is the gateway's answer to a probe. */
  static Optional<String> answeredAs(String message) {
    Matcher found = Pattern.compile(GREETING + "\"([^\"]+)\"").matcher(message);
    return found.find() ? Optional.of(found.group(1)) : Optional.empty();
  }

  static byte[] object(Resource resource) {
    String template =
        ", \"template\": {\"spec\": {\"containers\": [{\"name\": \"probe\", \"image\": \"none\"}]}}";
    return """
        {"apiVersion": "%s", "kind": "%s",
         "metadata": {"name": "fleetgate-probe", "labels": {"%s": "true"}}%s}"""
        .formatted(
            resource.kind().apiVersion(),
            resource.kind().kind(),
            LABEL,
            resource.equals(TEMPLATES) ? template : "")
        .getBytes(UTF_8);
  }
}
