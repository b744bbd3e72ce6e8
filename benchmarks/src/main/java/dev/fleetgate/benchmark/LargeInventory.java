package dev.fleetgate.benchmark;

import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.registry.testbed.ControlPlane;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A rule that compares an Ingress with all others, in a small cluster and in a large one. */
final class LargeInventory {
  private static final int FEW = 200;
  private static final int MANY = Integer.getInteger("ingresses", 20_000);
  private static final int CHANGES_PER_SECOND = 50;
  private static final String INGRESS =
      """
      {"kind": "Ingress", "apiVersion": "networking.k8s.io/v1",
        "metadata": {"name": "%1$s", "namespace": "%2$s", "labels": {"app.kubernetes.io/name": "%1$s"}},
        "spec": {"ingressClassName": "public", "tls": [{"hosts": ["%3$s"], "secretName": "%1$s"}],
          "rules": [{"host": "%3$s", "http": {"paths": [{"path": "/", "pathType": "Prefix",
            "backend": {"service": {"name": "%1$s", "port": {"number": 80}}}}]}}]}}
      """;
  private static final String REVIEW =
      """
      {"kind": "AdmissionReview", "apiVersion": "admission.k8s.io/v1", "request": {
        "uid": "%1$s", "kind": {"group": "networking.k8s.io", "version": "v1", "kind": "Ingress"},
        "resource": {"group": "networking.k8s.io", "version": "v1", "resource": "ingresses"},
        "name": "%1$s", "namespace": "%2$s", "operation": "CREATE",
        "userInfo": {"username": "deployer", "groups": ["system:authenticated"]},
        "object": %3$s, "oldObject": null, "dryRun": false}}
      """;

  /** Every tenth asks for a host that is taken in both clusters. */
  private static final List<Review> REVIEWS =
      IntStream.range(0, 4000).mapToObj(LargeInventory::review).toList();

  private LargeInventory() {}

  static void measure(Bench bench, Report report) throws IOException {
    try (ControlPlane smallApi = cluster(FEW);
        ControlPlane largeApi = cluster(MANY);
        Subject small = gateway(bench, smallApi);
        Subject large = gateway(bench, largeApi)) {
      List<Subject.Cost> atRest = Subject.costs(large, small);
      double growth = atRest.get(0).times(atRest.get(1));
      report.target(
          Report.text("CPU per review, a uniqueness rule over %,d Ingresses", MANY),
          "3 times that with " + FEW,
          growth <= 3,
          "%.2f times: %.0f µs",
          growth,
          atRest.get(0).cpu());
      // The small cluster is at rest in both spells, so it cancels what the writes do to the cores.
      List<Subject.Cost> changing = whileChanging(largeApi, large, small);
      double times = changing.get(0).times(changing.get(1)) / growth;
      report.target(
          "The same, under " + CHANGES_PER_SECOND + " changes a second",
          "1.3 times that at rest",
          times <= 1.3,
          "%.2f times",
          times);
    }
  }

  private static List<Subject.Cost> whileChanging(ControlPlane api, Subject large, Subject small) {
    AtomicInteger changes = new AtomicInteger();
    ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    try {
      ScheduledFuture<?> writes =
          timer.scheduleAtFixedRate(
              () -> moveHost(api, changes.getAndIncrement()),
              0,
              1000 / CHANGES_PER_SECOND,
              TimeUnit.MILLISECONDS);
      List<Subject.Cost> costs = Subject.costs(large.warm(), small);
      if (writes.isDone()) {
        throw new IllegalStateException("the API server refused change " + changes);
      }
      return costs;
    } finally {
      timer.shutdownNow();
    }
  }

  /** It changes the very field that the rule compares, in an Ingress that no review names. */
  private static void moveHost(ControlPlane api, int change) {
    int index = FEW + change % (MANY - FEW);
    String patch = "{\"spec\": {\"rules\": [{\"host\": \"moved-%d.example\"}]}}".formatted(change);
    api.mergePatch(collection(index) + "/stored-" + index, patch).orFail();
  }

  private static ControlPlane cluster(int ingresses) {
    ControlPlane api = ControlPlane.start();
    Bench.createNamespaces(api);
    IntStream.range(0, ingresses)
        .parallel()
        .forEach(i -> api.post(collection(i), ingress("stored-" + i, i, host(i))).orFail());
    return api;
  }

  private static Subject gateway(Bench bench, ControlPlane api) throws IOException {
    return new Subject(bench.start(api, Rules.text("unique-hosts.yaml")).server(), REVIEWS).warm();
  }

  private static Review review(int index) {
    String name = "new-" + index;
    boolean taken = index % 10 == 9;
    String host = taken ? host(index % FEW) : name + ".example";
    String text = REVIEW.formatted(name, Pods.namespace(index), ingress(name, index, host));
    return new Review(
        name, Buffer.buffer(Json.bytes(Json.parse(text))), taken ? host + " belongs to" : null);
  }

  private static String ingress(String name, int index, String host) {
    return INGRESS.formatted(name, Pods.namespace(index), host);
  }

  private static String host(int index) {
    return "site-" + index + ".example";
  }

  private static String collection(int index) {
    return "/apis/networking.k8s.io/v1/namespaces/" + Pods.namespace(index) + "/ingresses";
  }
}
