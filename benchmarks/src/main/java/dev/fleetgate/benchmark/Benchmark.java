package dev.fleetgate.benchmark;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;

/** Runs the parts that its arguments name, or all, and prints the tables of docs/performance.md. */
final class Benchmark {
  private interface Measurement {
    void run(Bench bench, Report report) throws IOException;
  }

  private Benchmark() {}

  public static void main(String[] names) throws IOException, InterruptedException {
    // It fills an API server of its own, which would slow the other parts.
    if (List.of(names).equals(List.of("audit"))) {
      AuditBenchmark.run();
      return;
    }
    Map<String, Measurement> parts = new LinkedHashMap<>();
    parts.put("peers", Peers::measure);
    String baseline = System.getenv("BASELINE_JAR");
    if (baseline != null) {
      parts.put("baseline", (bench, report) -> Baseline.measure(Path.of(baseline), bench, report));
      parts.put("start", (bench, report) -> NewReplica.measure(Path.of(baseline), bench, report));
      parts.put(
          "command", (bench, report) -> CommandStart.measure(Path.of(baseline), bench, report));
    }
    if (Images.hasJdk()) {
      parts.put("jvm", JvmChoices::measure);
    } else {
      System.err.println(
          "without JDK 25 in IMAGE_JAVA_HOME, the servers do not run as in the image");
    }
    String library = System.getenv("KYVERNO_POLICIES");
    if (library != null) {
      parts.put("kyverno", (bench, report) -> KyvernoComparison.measure(Path.of(library), report));
    }
    String templates = System.getenv("GATEKEEPER_LIBRARY");
    if (templates != null) {
      parts.put("library", GatekeeperLibrary.read(Path.of(templates))::measure);
    }
    parts.put("inventory", LargeInventory::measure);
    parts.put("policies", Growth::withPolicies);
    parts.put("clusters", Growth::withClusters);
    parts.put("footprint", Footprint::measure);
    parts.put("size", Growth::withSize);
    parts.put("review", (bench, report) -> ReviewGrowth.measure(report));
    parts.put("trial", TrialCost::measure);
    parts.put("images", ImageVerificationCost::measure);
    parts.put("neighbours", Neighbours::measure);
    parts.put("agent", AgentLookups::measure);
    parts.put("overload", Overload::measure);
    parts.put("memory", MemoryPressure::measure);
    parts.put("history", (bench, report) -> LargeHistory.measure(report));
    if (!parts.keySet().containsAll(List.of(names))) {
      System.err.println(
          "the parts are: " + String.join(", ", parts.keySet()) + "; or audit alone");
      System.exit(2);
    }
    // A caller that failed while it was opening its connections would keep the JVM alive.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, error) -> {
              error.printStackTrace();
              System.exit(1);
            });
    // This is how exactly a start is timed.
    Awaitility.setDefaultPollInterval(20, TimeUnit.MILLISECONDS);
    Report report = new Report();
    try (Bench bench = new Bench()) {
      for (String name : names.length == 0 ? parts.keySet() : List.of(names)) {
        System.err.println("measuring " + name);
        requireNonNull(parts.get(name)).run(bench, report);
      }
    }
    System.out.print(report);
  }
}
