package dev.fleetgate.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.fleetgate.gateway.testing.Constraints;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** How the CPU and the heap of {@code fleetgate review} grow with the objects and the clusters. */
final class ReviewGrowth {
  /**
   * Of the smaller input. An app is a Namespace, a param, a ServiceAccount, an Ingress and a
   * Deployment.
   */
  private static final int APPS =
      Integer.parseInt(System.getenv().getOrDefault("REVIEW_APPS", "80"));

  private static final int OBJECTS_PER_APP = 5;
  private static final int CLUSTERS = 3;

  /** The heap grows in small steps, each after a full collection, so the last shows the peak. */
  private static final List<String> TIGHT_HEAP =
      List.of(
          "-XX:+UseSerialGC",
          "-Xms16m",
          "-Xmn8m",
          "-XX:MinHeapFreeRatio=10",
          "-XX:MaxHeapFreeRatio=10",
          "-XX:TieredStopAtLevel=1",
          "-Xlog:gc:file=gc.log::filecount=0");

  private static final Pattern AFTER_COLLECTION = Pattern.compile("Pause Full .*->(\\d+)M");

  private static final String APP =
      """
      ---
      {apiVersion: v1, kind: Namespace, metadata: {name: app-%1$d, labels: {env: prod, guarded: "true", cost-center: "1"}}}
      ---
      {apiVersion: v1, kind: ConfigMap, metadata: {name: tier, namespace: app-%1$d}, data: {tier: %2$s}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: %3$s, namespace: app-%1$d}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: app-%1$d}, spec: {rules: [{host: app-%5$d.example.com}]}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: app-%1$d},
       spec: {selector: {matchLabels: {tier: gold}},
         template: {metadata: {labels: {tier: gold, app.kubernetes.io/name: web, owner: team-a}}, spec: %4$s}}}
      """;

  private static final String UNIQUE_HOST =
      Constraints.rego(
              "UniqueHost",
              "host := input.review.object.spec.rules[_].host;"
                  + " other := data.inventory.namespace[namespace][_].Ingress[_];"
                  + " other.spec.rules[_].host == host; namespace != input.review.namespace;"
                  + " msg := \"the host is taken\"",
              "match: {kinds: [{apiGroups: [networking.k8s.io], kinds: [Ingress]}]}")
          + """
          ---
          {apiVersion: config.gatekeeper.sh/v1alpha1, kind: Config, metadata: {name: config, namespace: gatekeeper-system},
           spec: {sync: {syncOnly: [{group: networking.k8s.io, version: v1, kind: Ingress}]}}}
          """;

  private final Workspace files;

  private ReviewGrowth(Workspace files) {
    this.files = files;
  }

  static void measure(Report report) throws IOException {
    Workspace files = new Workspace(Files.createTempDirectory("fleetgate-benchmark"));
    try {
      new ReviewGrowth(files).compare(report);
    } finally {
      MoreFiles.deleteRecursively(files.folder(), RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private void compare(Report report) throws IOException {
    files.write("policies/all.yaml", Rules.cel(20) + Workspace.TIER_POLICY);
    files.write("policies/unique.yaml", UNIQUE_HOST);
    files.write("cluster.yaml", Workspace.shop("gold"));
    double start = judge(1, 1, List.of()).cpuSeconds();
    reportCpu(report, "objects", start, judge(APPS, 1, List.of()), judge(10 * APPS, 1, List.of()));
    reportCpu(
        report,
        "clusters",
        start,
        judge(APPS, CLUSTERS, List.of()),
        judge(APPS, 10 * CLUSTERS, List.of()));

    // With a faulty last document, the command stops once it has read the input.
    TimedRun reading = run(input(10 * APPS) + "---\nno: object\n", 1, TIGHT_HEAP);
    assertThat(reading.err()).contains("the input has errors");
    int ofInput = peakHeap();
    judge(10 * APPS, 1, TIGHT_HEAP);
    reportHeap(report, "objects", "that of only reading them", ofInput, peakHeap());
    judge(APPS, CLUSTERS, TIGHT_HEAP);
    int few = peakHeap();
    judge(APPS, 10 * CLUSTERS, TIGHT_HEAP);
    reportHeap(report, "clusters", "that with a tenth of them", few, peakHeap());
  }

  private static void reportCpu(
      Report report, String what, double start, TimedRun few, TimedRun many) {
    double times = (many.cpuSeconds() - start) / (few.cpuSeconds() - start);
    report.target(
        "CPU of `review`, ten times the " + what,
        "12 times",
        times <= 12,
        "%.1f times: %.1f s and %.1f s, each less %.1f s for the start",
        times,
        many.cpuSeconds(),
        few.cpuSeconds(),
        start);
  }

  private static void reportHeap(Report report, String what, String base, int least, int peak) {
    report.target(
        "Live heap of `review`, ten times the " + what,
        "1.5 times " + base,
        peak <= 1.5 * least,
        "%.2f times: %d MiB and %d MiB",
        (double) peak / least,
        peak,
        least);
  }

  /** Stops unless each cluster judged every object, and denied the Pods of every tenth app. */
  private TimedRun judge(int apps, int clusters, List<String> javaOptions) throws IOException {
    TimedRun run = run(input(apps), clusters, javaOptions);
    Value report = run.report();
    assertThat(report.at("clusters").items())
        .hasSize(clusters)
        .allMatch(each -> each.at("objects").equals(new IntValue((long) OBJECTS_PER_APP * apps)));
    assertThat(report.at("reviews").items())
        .filteredOn(review -> review.at("message").text().contains("the tier must be tin"))
        .hasSize(apps / 10);
    assertThat(report.at("reviews").items())
        .filteredOn(review -> review.at("message").text().contains("the host is taken"))
        .hasSize(apps > 1 ? 2 : 0);
    return run;
  }

  private static String input(int apps) {
    StringBuilder yaml = new StringBuilder();
    List<Review> pods = Pods.ofContainers(apps, 1, 3);
    for (int i = 0; i < apps; i++) {
      Value spec = Json.parse(pods.get(i).body().getBytes()).at("request").at("object").at("spec");
      String account = Json.text(spec.at("serviceAccountName"));
      String tier = i % 10 == 9 ? "tin" : "gold";
      // The first two apps share a host.
      yaml.append(APP.formatted(i, tier, account, Json.text(spec), Math.max(1, i)));
    }
    return yaml.toString();
  }

  private TimedRun run(String input, int clusters, List<String> javaOptions) throws IOException {
    files.write("input.yaml", input);
    files.configure(
        IntStream.range(0, clusters)
            .mapToObj("{name: c%d, snapshot: cluster.yaml, auth: none}"::formatted)
            .toArray(String[]::new));
    List<String> command = new ArrayList<>(List.of(Bench.program("java")));
    command.addAll(javaOptions);
    command.addAll(List.of("-jar", Jar.BUILT.toAbsolutePath().toString(), "review"));
    command.addAll(List.of("--config=fleetgate.yaml", "--all", "--output=json", "input.yaml"));
    return TimedRun.of(files, command);
  }

  private int peakHeap() throws IOException {
    return AFTER_COLLECTION
        .matcher(Files.readString(files.folder().resolve("gc.log")))
        .results()
        .mapToInt(match -> Integer.parseInt(match.group(1)))
        .max()
        .orElseThrow();
  }
}
