package dev.fleetgate.gateway.cli.suite;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One of the results that a Kyverno test expects.
 *
 * @param policyKind empty unless a key such as {@code isValidatingPolicy} gives it
 * @param kind of the resources; it tells those of one name apart
 * @param resources none for all that the rule matches
 * @param patched the key {@code patchedResources}, present or not
 */
record KyvernoExpectation(
    Location location,
    String policy,
    String policyKind,
    String rule,
    String kind,
    List<ResourceName> resources,
    String result,
    Field patched) {
  static final String SKIP = "skip";

  /** Each is named by a key that starts with "is". */
  private static final List<String> POLICY_KINDS =
      List.of(
          "ValidatingAdmissionPolicy",
          "MutatingAdmissionPolicy",
          "ValidatingPolicy",
          "MutatingPolicy",
          "ImageValidatingPolicy",
          "GeneratingPolicy",
          "DeletingPolicy");

  private static final List<String> KEYS =
      Stream.concat(
              Stream.of(
                  "policy",
                  "rule",
                  "kind",
                  "resources",
                  "resourceSpecs",
                  "result",
                  "patchedResources",
                  "generatedResource",
                  "cloneSourceResource"),
              POLICY_KINDS.stream().map(kind -> "is" + kind))
          .toList();

  /** A part that is empty stands for any. */
  record ResourceName(String apiVersion, String kind, String namespace, String name) {
    static ResourceName parse(String text) {
      int slash = text.indexOf('/');
      return new ResourceName(
          "", "", text.substring(0, Math.max(0, slash)), text.substring(slash + 1));
    }

    static ResourceName read(Field spec) {
      spec.strict().keys("group", "version", "kind", "namespace", "subresource", "name");
      String version = spec.get("version").string();
      return new ResourceName(
          version.isEmpty()
              ? ""
              : ObjectType.of(spec.get("group").string(), version, "").apiVersion(),
          spec.get("kind").string(),
          spec.get("namespace").string(),
          spec.get("name").requiredString());
    }

    boolean names(Manifest resource) {
      return name.equals(resource.name())
          && Stream.of(
                  Map.entry(apiVersion, resource.type().apiVersion()),
                  Map.entry(kind, resource.type().kind()),
                  Map.entry(namespace, KyvernoRequests.namespaceOf(resource)))
              .allMatch(part -> part.getKey().isEmpty() || part.getKey().equals(part.getValue()));
    }

    @Override
    public String toString() {
      return namespace.isEmpty() ? name : namespace + "/" + name;
    }
  }

  static KyvernoExpectation read(Field written) {
    // Kyverno's reader ignores the case of a key.
    Field result = written;
    for (Map.Entry<String, Field> member : written.members().entrySet()) {
      Optional<String> key = KEYS.stream().filter(member.getKey()::equalsIgnoreCase).findFirst();
      if (key.isPresent()) {
        result = result.with(key.get(), member.getValue());
      } else {
        member.getValue().error("unknown key" + Spelling.suggest(member.getKey(), KEYS));
      }
    }
    return readKnown(result);
  }

  private static KyvernoExpectation readKnown(Field result) {
    List<ResourceName> resources = new ArrayList<>();
    result.get("resources").strings().forEach(name -> resources.add(ResourceName.parse(name)));
    result.get("resourceSpecs").list().forEach(spec -> resources.add(ResourceName.read(spec)));
    return new KyvernoExpectation(
        result.location(),
        result.get("policy").requiredString(),
        POLICY_KINDS.stream().filter(kind -> result.get("is" + kind).flag()).findFirst().orElse(""),
        result.get("rule").string(),
        result.get("kind").string(),
        resources,
        result.get("result").required().oneOf(List.of("pass", "fail", SKIP, "warn", "error")),
        result.get("patchedResources"));
  }

  /** A rule's name also stands for the rules that autogen makes of it. */
  boolean namesRule(String name) {
    return Stream.of("", "autogen-", "autogen-cronjob-")
        .map(prefix -> prefix + rule)
        .anyMatch(whole -> whole.equals(name) || isCutTo(whole, name));
  }

  private static boolean isCutTo(String whole, String name) {
    return name.length() == 63 && name.startsWith("autogen-") && whole.startsWith(name);
  }

  /** The name of the case for a resource. */
  String title(String resource) {
    return String.join(
        "/", Stream.of(policy, rule, resource).filter(part -> !part.isEmpty()).toList());
  }
}
