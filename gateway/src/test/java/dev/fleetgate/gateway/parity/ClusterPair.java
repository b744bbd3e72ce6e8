package dev.fleetgate.gateway.parity;

import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.InProcessGateway;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.LiveCluster;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.registry.testbed.ControlPlane;
import dev.fleetgate.registry.testbed.Response;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import tools.jackson.databind.node.ObjectNode;

/**
 * Two real API servers with the same objects: the reference decides by itself, and the gated one
 * calls Fleetgate. Closing undoes all that was done to them.
 */
final class ClusterPair implements AutoCloseable {
  private static final String WORKLOADS =
      "pods, pods/ephemeralcontainers, pods/resize, replicationcontrollers, deployments,"
          + " replicasets, statefulsets, daemonsets, jobs, cronjobs";

  private final LiveCluster reference;
  private final LiveCluster gated;
  private final Deque<Runnable> undo = new ArrayDeque<>();

  ClusterPair(String reference, String gated) {
    this.reference = LiveCluster.named(reference);
    this.gated = LiveCluster.named(gated);
  }

  ControlPlane reference() {
    return reference.api();
  }

  ControlPlane gated() {
    return gated.api();
  }

  List<ControlPlane> both() {
    return List.of(reference(), gated());
  }

  Response toReference(Call call) {
    return reference().send(call.method(), call.target(), call.contentType(), call.body());
  }

  Response toGated(Call call) {
    return gated().send(call.method(), call.target(), call.contentType(), call.body());
  }

  /** {@code labels} is YAML in flow style. */
  void namespace(String name, String labels) {
    ObjectNode namespace = Trees.yaml("metadata: {name: %s, labels: {%s}}".formatted(name, labels));
    // No controller runs here to finish the deletion.
    for (ControlPlane api : both()) {
      String path = "/api/v1/namespaces/" + name;
      api.post("/api/v1/namespaces", namespace.toString()).orFail();
      undo.push(
          () -> {
            ObjectNode terminating = (ObjectNode) api.delete(path).orFail().json();
            terminating.remove("spec");
            api.send("PUT", path + "/finalize", "application/json", terminating.toString())
                .orFail();
          });
    }
  }

  void store(String collection, ObjectNode object) {
    both().forEach(api -> store(api, collection, object));
  }

  private void store(ControlPlane api, String collection, ObjectNode object) {
    api.post(collection + "?fieldValidation=Strict", object.toString()).orFail();
    String path = collection + "/" + object.at("/metadata/name").asString();
    undo.push(() -> api.delete(path + "?propagationPolicy=Background").orFail());
  }

  void afterwards(Runnable step) {
    undo.push(step);
  }

  /**
   * Installs the files, unchanged, in the reference, and waits until the answer to {@code probe}
   * shows that their last policy is in force.
   *
   * <p>An API server never restarts its watch on a built-in param kind once the last policy that
   * used it is gone, so only one test may install such policies in each server.
   */
  void install(List<Path> paths, Call probe, Predicate<Response> inForce) {
    // An API server takes its policies in once a second, and may do so midway through their
    // removal, when only the probed one is gone.
    undo.push(
        () ->
            await()
                .atMost(Jar.TIMEOUT)
                .during(Duration.ofSeconds(3))
                .until(() -> !inForce.test(toReference(probe))));
    for (Path path : paths) {
      for (ObjectNode object : Trees.documents(path)) {
        String kind = object.get("kind").asString().toLowerCase(Locale.ROOT);
        String collection =
            kind.equals("configmap")
                ? "/api/v1/namespaces/"
                    + object.at("/metadata/namespace").asString()
                    + "/configmaps"
                : "/apis/%s/%ss"
                    .formatted(object.get("apiVersion").asString(), kind.replaceFirst("y$", "ie"));
        store(reference(), collection, object);
      }
    }
    await().atMost(Jar.TIMEOUT).until(() -> inForce.test(toReference(probe)));
  }

  /** Starts Fleetgate with these policy sets, and has the gated server call it. */
  void serve(Path folder, String policySets, String... moreResources) throws IOException {
    Workspace workspace = new Workspace(folder);
    workspace.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0}
        policySets: [%s]
        clusters: [%s]
        """
            .formatted(policySets, gated.configured(workspace, gated().admin().kubeconfig(), "")));
    InProcessGateway served = new InProcessGateway(workspace);
    undo.push(gated::unregister);
    undo.push(served::close);
    Endpoint endpoint = served.endpoint();
    gated.register(
        endpoint,
        workspace,
        "v1",
        Stream.concat(Stream.of(WORKLOADS), Stream.of(moreResources))
            .collect(Collectors.joining(", ")));
  }

  @Override
  public void close() {
    SoftAssertions.assertSoftly(
        softly ->
            undo.forEach(step -> softly.assertThatCode(step::run).doesNotThrowAnyException()));
  }
}
