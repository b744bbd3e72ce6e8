package dev.fleetgate.policies.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.SecretValues;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.fact.FactReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What no real cluster can show. {@code SimulationIT} compares the rest with one. */
class ApiServerSimulationTest implements FactReader {
  private static final String POD =
      "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}, spec: {%s}}";
  private static final String CONTAINER = "containers: [{name: web, image: web}]";

  private final List<MapValue> cluster = new ArrayList<>();
  private final ApiServerSimulation server = new ApiServerSimulation(this);

  private String minorVersion = "34";

  @Override
  public @Nullable Value read(FactKey key) {
    if (key instanceof FactKey.ServerDocument) {
      return MapValue.builder().put("minor", minorVersion).build();
    }
    if (key instanceof FactKey.Named named) {
      return held(named.type(), named.namespace())
          .filter(object -> StoredObjects.name(object).equals(named.name()))
          .findAny()
          .orElse(null);
    }
    return key instanceof FactKey.Selected list
        ? ListValue.copyOf(held(list.type(), list.namespace()).toList())
        : FactKey.ResourceMapping.answer("widgets", true);
  }

  private Stream<MapValue> held(ObjectType type, String namespace) {
    return cluster.stream()
        .filter(object -> ObjectType.of(object).equals(type))
        .filter(object -> StoredObjects.namespace(object).equals(namespace));
  }

  @Override
  public Instant now() {
    return Instant.parse("2025-01-01T00:00:59Z");
  }

  @Test
  void aSnapshotWithoutAccountsOrClassesRefusesNoPodForLackOfThem() throws RejectedException {
    String spec = "serviceAccountName: a, priorityClassName: b, runtimeClassName: c, " + CONTAINER;
    MapValue pod = yaml(POD.formatted(spec));
    assertThat(Edits.get(create(pod), "spec.volumes").items()).hasSize(1);

    cluster.add(
        yaml(
            "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: default}}"));
    assertThatThrownBy(() -> create(pod)).hasMessageEndingWith("serviceaccount \"a\" not found");
    assertThat(Edits.get(create(yaml(POD.formatted(CONTAINER))), "spec.serviceAccountName").text())
        .isEqualTo("default");
  }

  @Test
  void aHandWrittenLimitRangeGivesWhatItWouldOnceStored() throws RejectedException {
    cluster.add(
        yaml(
            """
            {apiVersion: v1, kind: LimitRange, metadata: {name: a, namespace: shop},
             spec: {limits: [{type: Container, max: {cpu: 0.5}}]}}
            """));
    assertThat(Edits.containers(create(yaml(POD.formatted(CONTAINER)))).get(0).at("resources"))
        .isEqualTo(yaml("{requests: {cpu: 500m}, limits: {cpu: 500m}}"));
  }

  @Test
  void theNewestDefaultClassCounts() throws RejectedException {
    for (String nameAndYear : List.of("a 2020", "c 2024", "b 2024")) {
      cluster.add(
          yaml(
              """
              apiVersion: storage.k8s.io/v1
              kind: StorageClass
              metadata:
                name: %s
                creationTimestamp: "%s-01-01T00:00:00Z"
                annotations: {storageclass.kubernetes.io/is-default-class: "true"}
              """
                  .formatted(nameAndYear.substring(0, 1), nameAndYear.substring(2))));
    }
    MapValue claim =
        yaml("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, namespace: shop}}");
    assertThat(Edits.get(create(claim), "spec.storageClassName").text()).isEqualTo("b");
  }

  @Test
  void aValueOfTheWrongTypeIsNamedByItsPathAndNotQuoted() {
    MapValue secret =
        yaml("{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {pin: 4711}}");
    assertThatThrownBy(() -> create(secret))
        .hasMessage("cannot decode the object: stringData.pin must be a string");
    assertThat(server.stored(secret)).isEqualTo(secret);
    for (String quantity : List.of("2 GB", "1e999999999", "9".repeat(100_000))) {
      String spec = "containers: [{resources: {limits: {memory: '%s'}}}]".formatted(quantity);
      assertThatThrownBy(() -> create(yaml(POD.formatted(spec))))
          .hasMessageContaining("spec.containers[0].resources.limits.memory must be a quantity");
    }
  }

  @Test
  void anUpdateOfASecretReadsNoneOfItsOldValues() throws RejectedException {
    String secret = "{apiVersion: v1, kind: Secret, metadata: {name: a, %s}, data: {%s: YQ==}}";
    MapValue old =
        SecretValues.withheld(yaml(secret.formatted("uid: u, annotations: {a: b}", "old")));
    MapValue sent = server.beforeMutation(yaml(secret.formatted("labels: {}", "new")), old);
    assertThat(server.beforeValidation(sent, sent, old))
        .isEqualTo(yaml(secret.formatted("uid: u", "new")).with("type", new StringValue("Opaque")));
  }

  @Test
  void anUpdateOfASecretKeepsWhatOthersSet() throws RejectedException {
    String secret = "{apiVersion: v1, kind: Secret, metadata: {name: a, %s}, data: {%s}}";
    MapValue manifest = yaml(secret.formatted("labels: {}", ""));
    MapValue labelled = yaml(secret.formatted("labels: {team: x}", "key: YQ=="));
    assertThat(
            Edits.get(
                server.beforeMutation(manifest, SecretValues.withheld(labelled)),
                "metadata.labels"))
        .isEqualTo(yaml("{team: x}"));

    String recorded = "annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}";
    assertThat(
            server
                .beforeMutation(manifest, yaml(secret.formatted(recorded, "key: YQ==")))
                .at("data"))
        .isEqualTo(yaml("{key: YQ==}"));
  }

  @Test
  void onlyANewerClusterKeepsAnUnknownField() throws RejectedException {
    MapValue pod = yaml(POD.formatted("newField: {name: a}, " + CONTAINER));
    assertThat(Edits.get(create(pod), "spec.newField").isNull()).isTrue();
    minorVersion = "35+";
    assertThat(Edits.get(create(pod), "spec.newField")).isEqualTo(yaml("{name: a}"));
  }

  @Test
  void defaultsThatMultiplyAreRefused() {
    String schema = "{type: object}";
    for (int depth = 0; depth < 12; depth++) {
      schema =
          "{type: object, properties: {a: {type: array, default: [%s], items: %s}}}"
              .formatted("{}, ".repeat(10), schema);
    }
    cluster.add(
        yaml(
            """
            {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
             metadata: {name: widgets.example.com},
             spec: {versions: [{name: v1, schema: {openAPIV3Schema: %s}}]}}
            """
                .formatted(schema)));
    assertThatThrownBy(() -> create(yaml("{apiVersion: example.com/v1, kind: Widget}")))
        .hasMessage("the object is too large with its schema's defaults");
  }

  @Test
  void aWorkloadThatIsNotRunningStillHasAPodWithTheSameNameEveryTime() throws RejectedException {
    MapValue cronJob =
        yaml(
            """
            {apiVersion: batch/v1, kind: CronJob, metadata: {name: report, namespace: shop},
             spec: {suspend: true, jobTemplate: {spec: {parallelism: 0, template: {spec: {%s}}}}}}
            """
                .formatted(CONTAINER));
    MapValue job = create(Controllers.requestsFor(create(cronJob), this).get(0).object());
    MapValue pod = create(Controllers.requestsFor(job, this).get(0).object());
    assertThat(StoredObjects.name(pod)).matches("report-30000000-[a-z0-9]{5}");
    assertThat(create(Controllers.requestsFor(job, this).get(0).object())).isEqualTo(pod);
    assertThat(Edits.get(job, "metadata.ownerReferences").items().get(0).at("uid"))
        .isEqualTo(Edits.get(server.stored(cronJob), "metadata.uid"));
    assertThat(Controllers.requestsFor(Edits.set(job, "spec.managedBy", "example.com/queue"), this))
        .isEmpty();
  }

  private MapValue create(MapValue manifest) throws RejectedException {
    MapValue sent = server.beforeMutation(manifest, null);
    return server.beforeValidation(sent, sent, null);
  }

  private static MapValue yaml(String text) {
    SourceFile file = new SourceFile("test.yaml", ("---\n" + text).getBytes(UTF_8));
    return (MapValue) Documents.read(file, new Problems()).get(0).value();
  }
}
