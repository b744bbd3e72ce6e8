package dev.fleetgate.policies.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.policies.Yaml;
import dev.fleetgate.policies.load.Dialects;
import dev.fleetgate.policies.load.Linker;
import dev.fleetgate.policies.load.PolicySet;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.AdmissionReview;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.InvalidReviewException;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.externaldata.ProviderQuery;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.Facts;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.support.budget.Steps;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * A cluster named "one", described in YAML: its policies, what it holds, and what cannot be read.
 */
final class Scenario implements Facts {
  private static final MapValue USUAL_REQUEST =
      Yaml.map(
          """
          uid: u
          operation: CREATE
          kind: {group: '', version: v1, kind: Pod}
          resource: {group: '', version: v1, resource: pods}
          namespace: shop
          name: web
          userInfo: {username: developer}
          object: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {}}
          """);

  static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

  private final Value description;

  Scenario(Value description) {
    this.description = description;
  }

  /** A test for each of the {@code cases} in a folder's documents, whose keys it may override. */
  static List<DynamicTest> cases(String folder, ThrowingConsumer<MapValue> test)
      throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    Problems problems = new Problems();
    for (SourceFile file : Yaml.resources(folder)) {
      for (Field document : Documents.read(file, problems)) {
        for (Field row : document.get("cases").nonEmptyList()) {
          MapValue whole =
              MapValue.builder()
                  .putAll((MapValue) document.value())
                  .putAll((MapValue) row.value())
                  .build();
          String name = row.location() + " " + whole.at("name").text();
          tests.add(DynamicTest.dynamicTest(name, () -> test.accept(whole)));
        }
      }
    }
    assertThat(problems.all()).isEmpty();
    return tests;
  }

  /** The audit's request for the object {@code stored}, if there is one; else {@code request}. */
  AdmissionRequest request() throws InvalidReviewException {
    if (description.at("stored") instanceof MapValue object) {
      ObjectType type = ObjectType.of(object);
      String plural =
          type.kind().toLowerCase(Locale.ROOT) + (type.kind().endsWith("s") ? "es" : "s");
      return AdmissionRequest.ofStored(
          object, new ApiResource(type.group(), type.version(), plural));
    }
    return request(description.at("request"));
  }

  static AdmissionRequest request(Value changes) throws InvalidReviewException {
    MapValue.Builder request = MapValue.builder().putAll(USUAL_REQUEST);
    if (changes instanceof MapValue members) {
      request.putAll(members);
    }
    return AdmissionReview.of(
            MapValue.builder()
                .put("apiVersion", AdmissionReview.V1)
                .put("kind", AdmissionReview.KIND)
                .put("request", request.build())
                .build())
        .request();
  }

  /** Each item of {@code policies} is a name with the specs of a policy and of its binding. */
  Engine engine() {
    List<Value> manifests = new ArrayList<>(description.at("setObjects").items());
    for (Value item : description.at("policies").items()) {
      String name = item.at("name").text();
      boolean mutating = !item.at("policy").at("mutations").isNull();
      String kind = mutating ? "MutatingAdmissionPolicy" : "ValidatingAdmissionPolicy";
      String pods =
          "matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: ['*'], resources: [pods]}]}\n";
      manifests.add(
          manifest(
              kind, name, pods + (mutating ? "reinvocationPolicy: Never" : ""), item.at("policy")));
      manifests.add(
          manifest(
              kind + "Binding",
              name + "-b",
              "policyName: " + name + (mutating ? "" : "\nvalidationActions: [Deny]"),
              item.at("binding")));
    }
    Problems problems = new Problems();
    String text = manifests.stream().map(Json::text).collect(Collectors.joining("\n"));
    PolicySet set = PolicySet.compile(Location.of("set"), List.of(Yaml.file(text)), problems);
    assertThat(problems.errors()).isEmpty();
    assertThat(problems.all())
        .hasSize(
            description.at("loadWarnings") instanceof IntValue count ? (int) count.value() : 0);
    String mode = description.at("mode").text().toUpperCase(Locale.ROOT);
    List<NameGlob> tenant = globs("namespaces");
    PolicySetScope policySetScope =
        new PolicySetScope(
            "set",
            mode.isEmpty() ? Mode.ENFORCE : Mode.valueOf(mode),
            tenant,
            Dialects.readOptions(
                Documents.read(Yaml.file(Json.text(description)), problems).get(0)),
            Set.of(),
            description.at("noNewViolations") == BoolValue.TRUE);
    return new Engine(
        "one",
        Yaml.value("{env: prod}"),
        new Linker(
                description.at("stored").isNull()
                    ? LinkContext.Purpose.ADMISSION
                    : LinkContext.Purpose.AUDIT,
                problems)
            .link(List.of(new Linker.ScopedSet(set, policySetScope))),
        description.at("failurePolicy").text().equals("Ignore"),
        description.at("observe") == BoolValue.TRUE);
  }

  private List<NameGlob> globs(String key) {
    return description.at(key).items().stream().map(glob -> NameGlob.parse(glob.text())).toList();
  }

  private static MapValue manifest(String kind, String name, String usualSpec, Value spec) {
    MapValue.Builder merged = MapValue.builder().putAll(Yaml.map(usualSpec));
    if (spec instanceof MapValue members) {
      merged.putAll(members);
    }
    return Yaml.map(
            "{apiVersion: admissionregistration.k8s.io/v1, kind: %s, metadata: {name: %s}}"
                .formatted(kind, name))
        .with("spec", merged.build());
  }

  @Override
  public Fact get(FactKey key, Steps steps) {
    if (description.at("unavailable").items().stream()
        .anyMatch(text -> key.describe().contains(text.text()))) {
      return new Fact.Unavailable("timed out");
    }
    if (key instanceof FactKey.Computed computed) {
      return get(computed.plain(), steps);
    }
    if (key instanceof FactKey.Uncached uncached) {
      return get(uncached.plain(), steps);
    }
    if (key instanceof ProviderQuery query) {
      // By the keys of one call, so that a case also states how they are batched.
      Value answer = description.at("providerAnswers").at(String.join(" ", query.keys()));
      return answer.isNull() ? new Fact.Unavailable("no answer") : new Fact.Found(answer);
    }
    if (key instanceof FactKey.KindMapping mapping) {
      String kind = description.at("kinds").at(mapping.resource().toString()).text();
      return kind.isEmpty() ? Fact.ABSENT : new Fact.Found(FactKey.KindMapping.answer(kind, true));
    }
    if (key instanceof FactKey.Named named) {
      return found(
          held(named.type(), named.namespace())
              .filter(object -> StoredObjects.name(object).equals(named.name()))
              .findFirst());
    }

    if (key instanceof FactKey.Selected selected) {
      List<Value> objects =
          held(selected.type(), selected.namespace())
              .filter(object -> selected.selector().matches(StoredObjects.labels(object)))
              .toList();
      return objects.isEmpty() ? Fact.ABSENT : new Fact.Found(ListValue.copyOf(objects));
    }
    if (key instanceof FactKey.ResourceMapping mapping) {
      Value scope = description.at("served").at(mapping.type().toString());
      return scope.isNull()
          ? Fact.ABSENT
          : new Fact.Found(
              FactKey.ResourceMapping.answer(
                  mapping.type().kind().toLowerCase(Locale.ROOT) + "s",
                  scope.text().equals("Namespaced")));
    }
    boolean allowed =
        description
            .at("allowedVerbs")
            .items()
            .contains(((FactKey.Access) key).spec().at("resourceAttributes").at("verb"));
    return new Fact.Found(Yaml.value("status: {allowed: " + allowed + "}"));
  }

  private static Fact found(Optional<Value> object) {
    return object.<Fact>map(Fact.Found::new).orElse(Fact.ABSENT);
  }

  private Stream<Value> held(ObjectType type, String namespace) {
    return Stream.concat(
            description.at("state").items().stream(),
            Stream.of(Yaml.value("{apiVersion: v1, kind: Namespace, metadata: {name: shop}}")))
        .filter(
            object ->
                ObjectType.of(object).equals(type)
                    && (namespace.isEmpty() || StoredObjects.namespace(object).equals(namespace)));
  }
}
