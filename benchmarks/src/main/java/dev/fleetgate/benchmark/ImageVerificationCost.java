package dev.fleetgate.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.TestRegistry;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.gateway.testing.sigstore.TestSigner;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What verifying images costs the registry in a rollout, and the gateway in each later review. */
final class ImageVerificationCost {
  private static final int CLUSTERS = Integer.getInteger("images.clusters", 1000);

  /** From the part's start. With the 36 rounds after it, the part ends within three minutes. */
  private static final Duration END_OF_WARM_UP =
      Duration.ofSeconds(Integer.getInteger("images.warmUpSeconds", 125));

  private static final Duration ROUND = Duration.ofSeconds(1);
  private static final int AT_ONCE = 50;
  private static final int IMAGES = 100;
  private static final double TARGET = 1.3;
  private static final Duration TAG_TTL = Duration.ofSeconds(10);
  private static final Pattern IMAGE = Pattern.compile("registry\\.example/apps/[^\"]+");
  private static final String TOKEN = Bench.token(0);

  private static final String POLICY =
      """
      apiVersion: kyverno.io/v1
      kind: ClusterPolicy
      metadata: {name: signed}
      spec:
        validationFailureAction: Enforce
        rules:
          - name: signed
            match: {any: [{resources: {kinds: [Pod]}}]}
            verifyImages:
              - imageReferences: ["%s/*"]
                mutateDigest: %s
                verifyDigest: %<s
                attestors: [{entries: [{keys: {publicKeys: %s, rekor: {ignoreTlog: true}, ctlog: {ignoreSCT: true}}}]}]
      """;

  private final Stopwatch running = Stopwatch.createStarted();
  private final TestRegistry registry;
  private final TestSigner signer = TestSigner.withKey();

  private ImageVerificationCost(TestRegistry registry) {
    this.registry = registry;
  }

  static void measure(Bench bench, Report report) throws IOException {
    Workspace files = bench.newWorkspace();
    try (TestRegistry registry = new TestRegistry()) {
      ImageVerificationCost part = new ImageVerificationCost(registry);
      part.configure(files);
      try (Jar jar =
          new Jar(
              Jar.BUILT,
              files.folder(),
              Jar.IMAGE_ENVIRONMENT,
              Bench.ONE_GIBIBYTE,
              "serve",
              "--config",
              "fleetgate.yaml")) {
        Endpoint gateway = jar.endpoint(files);
        part.rollOut(gateway, report);
        part.rollOutByTag(gateway, report);
        int port = URI.create(gateway.url("")).getPort();
        part.compare(new Server(jar.process(), files.authority(), List.of()), port, report);
      }
    }
  }

  /** One process has a cluster for each case, so that one warm-up serves all. */
  private void configure(Workspace files) {
    String key = Json.text(new StringValue(signer.publicKeyPem()));
    files.write("images/signed.yaml", POLICY.formatted(registry.host() + "/apps", true, key));
    files.write("tags/signed.yaml", POLICY.formatted(registry.host() + "/tags", false, key));
    files.write(
        "rules/all.yaml", Rules.cel(20).replace("registry.example/", registry.host() + "/"));
    files.write("token", TOKEN);
    files.write(
        "cluster.yaml",
        IntStream.range(0, Pods.NAMESPACES)
            .mapToObj(Pods::namespace)
            .map(
                "{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {env: prod}}}"
                    ::formatted)
            .collect(Collectors.joining("\n---\n")));
    List<String> clusters = new ArrayList<>();
    clusters.add(cluster("both", "images: a, rules: a"));
    clusters.add(cluster("rules", "rules: a"));
    clusters.add(cluster("images", "images: a"));
    clusters.add(cluster("none", ""));
    IntStream.range(0, CLUSTERS).forEach(i -> clusters.add(cluster("c" + i, "images: a, tags: a")));
    files.write(
        "fleetgate.yaml",
        """
        version: 1
        stateDir: kept
        admission: {port: 0}
        admin: {port: 0}
        policySets:
          - {name: images, path: images, clusterSelector: {matchLabels: {images: a}}}
          - {name: tags, path: tags, clusterSelector: {matchLabels: {tags: a}}}
          - {name: rules, path: rules, clusterSelector: {matchLabels: {rules: a}}}
        clusters: [%s]
        """
            .formatted(String.join(",\n  ", clusters)));
  }

  private static String cluster(String name, String labels) {
    return "{name: %s, snapshot: cluster.yaml, auth: {tokenFile: token}, labels: {%s}}"
        .formatted(name, labels);
  }

  /** Gives its name with the tag and the digest, as a pinned Pod has it. */
  private String pushSigned(String path, String tag) {
    String digest = registry.push(path, tag);
    String repository = registry.host() + "/" + path;
    signer.sign(TestSigner.Format.LEGACY, digest).attachTo(repository + "@" + digest);
    return repository + ":" + tag + "@" + digest;
  }

  private void rollOut(Endpoint gateway, Report report) {
    String first = pushSigned("apps/shop", "1.0");
    String second = pushSigned("apps/shop", "2.0");
    registry.forgetCalls();
    admit(gateway, 0, first).join();
    int ofOne = registry.calls().size();
    registry.forgetCalls();

    Duration took = inWaves(i -> admit(gateway, i, second));
    int calls = registry.calls().size();
    long ofTag = callsFor("2.0");
    report.target(
        Report.text("Calls at the registry while %,d clusters roll out one image", CLUSTERS),
        "those of one verification, and the tag once in " + TAG_TTL.toSeconds() + " s",
        calls - ofTag == ofOne - 1 && ofTag <= 1 + took.dividedBy(TAG_TTL),
        "%d in %.1f s, %d of them for the tag; one cluster alone makes %d",
        calls,
        took.toMillis() / 1e3,
        ofTag,
        ofOne);
  }

  /** A policy that leaves the tag in place must ask where it points after each request came. */
  private void rollOutByTag(Endpoint gateway, Report report) {
    String first = withoutDigest(pushSigned("tags/shop", "1.0"));
    String second = withoutDigest(pushSigned("tags/shop", "2.0"));
    registry.forgetCalls();
    validate(gateway, 0, first).join();
    long ofOne = registry.calls().size() - callsFor("1.0");
    registry.forgetCalls();

    Duration took = inWaves(i -> validate(gateway, i, second));
    long ofTag = callsFor("2.0");
    long others = registry.calls().size() - ofTag;
    report.target(
        "The same with a policy that does not pin digests",
        "those of one verification, and at most one HEAD for each request",
        others == ofOne && ofTag <= CLUSTERS,
        "%d and %d HEADs, in %.1f s",
        others,
        ofTag,
        took.toMillis() / 1e3);
  }

  private static Duration inWaves(Function<Integer, CompletableFuture<Void>> inCluster) {
    Stopwatch watch = Stopwatch.createStarted();
    for (List<Integer> wave :
        Lists.partition(IntStream.range(0, CLUSTERS).boxed().toList(), AT_ONCE)) {
      wave.stream().map(inCluster).toList().forEach(CompletableFuture::join);
    }
    return watch.elapsed();
  }

  private long callsFor(String tag) {
    return registry.calls().stream().filter(call -> call.path().endsWith("/" + tag)).count();
  }

  private static String withoutDigest(String pinned) {
    return pinned.substring(0, pinned.indexOf('@'));
  }

  /** As an API server does: has the tag pinned, and then the pinned Pod validated. */
  private static CompletableFuture<Void> admit(Endpoint gateway, int cluster, String pinned) {
    return send(gateway, cluster, "mutate", withoutDigest(pinned))
        .thenCompose(
            mutated -> {
              byte[] patch = Base64.getDecoder().decode(mutated.at("patch").text());
              assertThat(new String(patch, UTF_8)).as(Endpoint.verdict(mutated)).contains(pinned);
              return validate(gateway, cluster, pinned);
            });
  }

  private static CompletableFuture<Void> validate(Endpoint gateway, int cluster, String image) {
    return send(gateway, cluster, "validate", image)
        .thenAccept(validated -> assertThat(Endpoint.verdict(validated)).isEqualTo("allowed"));
  }

  private static CompletableFuture<Value> send(
      Endpoint gateway, int cluster, String phase, String image) {
    return gateway
        .postLater(
            "/clusters/c" + cluster + "/" + phase + "?timeout=10s",
            withImages(Pods.USUAL.get(0), () -> image).body().toString(),
            "Authorization",
            "Bearer " + TOKEN)
        .thenApply(Endpoint::responseOf);
  }

  private static Review withImages(Review review, Supplier<String> images) {
    String body = IMAGE.matcher(review.body().toString()).replaceAll(unused -> images.get());
    return new Review(review.uid(), Buffer.buffer(body), null);
  }

  private void compare(Server process, int port, Report report) {
    List<String> images =
        IntStream.range(0, IMAGES).mapToObj(i -> pushSigned("apps/shop", "3." + i)).toList();
    Random random = new Random(1);
    List<Review> reviews =
        Pods.USUAL.stream()
            .filter(review -> review.denial() == null)
            .map(review -> withImages(review, () -> images.get(random.nextInt(IMAGES))))
            .toList();
    List<String> clusters = List.of("both", "rules", "images", "none");
    subject(process, port, clusters, reviews).warm(END_OF_WARM_UP.minus(running.elapsed()));
    registry.forgetCalls();
    Duration cpuBefore = process.cpu();
    Duration compilingBefore = process.compilerCpu();
    List<Subject.Cost> costs =
        Subject.costs(
            ROUND,
            clusters.stream()
                .map(cluster -> subject(process, port, List.of(cluster), reviews))
                .toArray(Subject[]::new));
    assertThat(registry.calls()).as("calls for cached images").isEmpty();
    double compiling =
        100.0
            * process.compilerCpu().minus(compilingBefore).toNanos()
            / process.cpu().minus(cpuBefore).toNanos();
    report.target(
        "The JVM's compilers' share of the CPU, while the next two rows were measured",
        "under 5%",
        compiling < 5,
        "%.1f%%",
        compiling);
    report(report, "beside twenty CEL policies", costs.get(0), costs.get(1));
    report(report, "as the only policy", costs.get(2), costs.get(3));
  }

  private static Subject subject(
      Server process, int port, List<String> clusters, List<Review> reviews) {
    List<Route> routes =
        clusters.stream()
            .map(cluster -> new Route(port, "/clusters/" + cluster + "/validate", TOKEN))
            .toList();
    return new Subject(new Server(process.process(), process.authority(), routes), reviews);
  }

  private static void report(Report report, String where, Subject.Cost with, Subject.Cost without) {
    double times = with.times(without);
    report.target(
        "CPU per review with cached verifications, " + where,
        TARGET + " times",
        times <= TARGET,
        "%.2f times (%.0f µs, and %.0f without the policy)",
        times,
        with.cpu(),
        without.cpu());
  }
}
