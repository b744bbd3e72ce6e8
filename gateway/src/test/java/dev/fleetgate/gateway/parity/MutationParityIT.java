package dev.fleetgate.gateway.parity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** MutatingAdmissionPolicies give the same objects in Fleetgate as in an API server. */
class MutationParityIT {
  private static final Path POLICIES = Trees.RESOURCES.resolve("mutating.yaml");
  private static final String NAMESPACE = "parity-mutated";
  private static final String WIDGETS =
      "/apis/parity.example.com/v1/namespaces/" + NAMESPACE + "/widgets";
  private static final List<String> FOR_PODS =
      List.of("sidecar", "environment", "toleration", "volumes", "origin");
  private static final List<String> FOR_WORKLOADS =
      List.of("replicas", "mirror", "schedule", "origin");
  private static final List<String> FOR_WIDGETS =
      List.of("lists", "atomic", "free", "twice", "origin");
  private static final List<String> SWITCHES =
      Stream.of(FOR_PODS, FOR_WORKLOADS, FOR_WIDGETS).flatMap(List::stream).toList();

  @AutoClose private final ClusterPair pair = new ClusterPair("two", "one");
  private final Random random = new Random(Long.getLong("parity.seed", 1));
  private final Templates templates = new Templates(random, "merging.yaml");
  private final Tally tally = new Tally();
  private final Set<String> effective = new HashSet<>();

  @Test
  void theMutatedObjectsAgree(@TempDir Path folder) throws IOException {
    pair.namespace(NAMESPACE, "owner: shop");
    pair.store(
        "/api/v1/namespaces/" + NAMESPACE + "/configmaps",
        Trees.yaml(
            "{metadata: {name: settings}, data: {image: 'mesh:1', spare: '2', color: red}}"));
    pair.store(
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
        Trees.documents(Trees.RESOURCES.resolve("widgets.yaml")).get(0));
    for (ControlPlane api : pair.both()) {
      await()
          .atMost(Jar.TIMEOUT)
          .until(() -> api.get("/openapi/v3/apis/parity.example.com/v1").succeeded());
    }
    pair.store(WIDGETS, widget("old"));
    for (Workload kind : Workload.values()) {
      pair.store(kind.collection(NAMESPACE), kind.around("old", templates.with(List.of())));
    }
    pair.serve(folder, "{name: tests, path: '%s'}".formatted(POLICIES), "widgets");
    pair.install(
        List.of(POLICIES),
        Call.create(WIDGETS, labelled(widget("probe"), List.of("ready"))),
        response -> response.body().contains("in force"));

    for (Workload kind : Workload.values()) {
      switchesOf(kind).forEach(name -> compare(workloadCase(kind, false, List.of(name))));
    }
    for (int round = 0; round < 8; round++) {
      FOR_WIDGETS.forEach(name -> compare(widgetCase(List.of(name))));
    }
    for (int index = 0; index < Calls.GENERATED; index++) {
      Workload kind = Workload.pick(random);
      compare(
          index % 3 == 0
              ? widgetCase(some(FOR_WIDGETS))
              : workloadCase(kind, random.nextInt(4) == 0, some(switchesOf(kind))));
    }
    tally.assertAgreement("CHANGED", "UNCHANGED");
    assertThat(effective).containsAll(SWITCHES);
  }

  /** A request, and the labels that switch policies on for it. */
  private record Case(Function<List<String>, Call> call, List<String> switches) {}

  private void compare(Case example) {
    Call call = example.call().apply(example.switches());
    Response reference = pair.toReference(call);
    Response gated = pair.toGated(call);
    Answer expected = Answer.of(reference);
    String outcome = expected.outcome().name();
    if (reference.succeeded()) {
      Call withoutPolicies = example.call().apply(List.of());
      boolean same =
          withoutPolicies.equals(call)
              || withoutSwitches(reference)
                  .equals(withoutSwitches(pair.toReference(withoutPolicies)));
      outcome = same ? "UNCHANGED" : "CHANGED";
    }
    if (!outcome.equals("UNCHANGED") && example.switches().size() == 1) {
      effective.addAll(example.switches());
    }
    tally.compare(
        call,
        outcome,
        () -> {
          if (reference.succeeded() && gated.succeeded()) {
            assertThat(comparable(gated)).isEqualTo(comparable(reference));
          }
          assertThat(Answer.of(gated)).isEqualTo(expected);
        });
  }

  private static List<String> switchesOf(Workload kind) {
    return kind == Workload.POD ? FOR_PODS : FOR_WORKLOADS;
  }

  private Case workloadCase(Workload kind, boolean update, List<String> switches) {
    // The template of a Job cannot change.
    if (update && kind != Workload.JOB) {
      return new Case(
          on ->
              Call.patch(
                  kind.collection(NAMESPACE) + "/old", "merge", labelled(Trees.yaml("{}"), on)),
          switches);
    }
    ObjectNode object = kind.around("new", templates.any());
    return new Case(on -> Call.create(kind.collection(NAMESPACE), labelled(object, on)), switches);
  }

  private Case widgetCase(List<String> switches) {
    boolean update = random.nextInt(4) == 0;
    ObjectNode widget = widget(update ? "old" : "new");
    return new Case(
        on ->
            update
                ? Call.patch(WIDGETS + "/old", "merge", labelled(widget, on))
                : Call.create(WIDGETS, labelled(widget, on)),
        switches);
  }

  private ObjectNode widget(String name) {
    return Trees.yaml(
        """
        apiVersion: parity.example.com/v1
        kind: Widget
        metadata: {name: %s}
        spec: {tags: %s, routes: %s, options: %s, free: %s}
        """
            .formatted(
                name,
                some(List.of("a", "b", "c", "z")),
                some(
                    List.of(
                        "{host: a, port: 80}",
                        "{host: a, port: 443, note: own}",
                        "{host: b, port: 80}",
                        "{host: c, port: 80, weight: 1}")),
                Trees.pick(random, List.of("{}", "{color: blue}", "{shape: round}")),
                Trees.pick(random, List.of("{}", "{list: []}", "{list: [1, a], size: big}"))));
  }

  /** A few of the choices, in any order. */
  private List<String> some(List<String> choices) {
    List<String> shuffled = new ArrayList<>(choices);
    Collections.shuffle(shuffled, random);
    return shuffled.stream().limit(Trees.pick(random, List.of(0, 1, 2, 3, 4))).toList();
  }

  private static ObjectNode labelled(ObjectNode object, List<String> switches) {
    ObjectNode copy = object.deepCopy();
    ObjectNode labels = copy.withObject("/metadata/labels").put("parity", "yes");
    switches.forEach(name -> labels.put(name, "yes"));
    return copy;
  }

  private static JsonNode withoutSwitches(Response response) {
    ObjectNode object = comparable(response);
    object.withObject("/metadata/labels").remove(SWITCHES);
    return object;
  }

  /** Without what differs between any two servers. A Job repeats its uid in labels. */
  private static ObjectNode comparable(Response response) {
    String uid = response.orFail().json().at("/metadata/uid").asString();
    ObjectNode object = Trees.yaml(response.body().replace(uid, "uid"));
    object
        .withObjectProperty("metadata")
        .remove(List.of("creationTimestamp", "resourceVersion", "managedFields"));
    return object;
  }
}
