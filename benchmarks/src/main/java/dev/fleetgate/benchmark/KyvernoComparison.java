package dev.fleetgate.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import dev.fleetgate.policies.model.value.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** {@code fleetgate review} beside {@code kyverno apply}, on Kyverno's Pod Security policies. */
final class KyvernoComparison {
  private static final int PODS =
      Integer.parseInt(System.getenv().getOrDefault("KYVERNO_PODS", "5000"));
  private static final Duration TIMEOUT = Duration.ofMinutes(20);

  /** Linux counts CPU time in hundredths of a second. */
  private static final double TICKS_PER_SECOND = 100;

  private record Run(Value report, double cpuSeconds) {}

  private KyvernoComparison() {}

  /** {@code library} is a checkout of Kyverno's policy library. */
  static void measure(Path library, Report report) throws IOException {
    Workspace files = new Workspace(Files.createTempDirectory("fleetgate-benchmark"));
    try {
      int policies = copyPolicies(library.resolve("pod-security"), files);
      writeInput(files);
      Run ours =
          run(
              files,
              Bench.program("java"),
              "-jar",
              Jar.BUILT.toAbsolutePath().toString(),
              "review",
              "--config=fleetgate.yaml",
              "--cluster=c0",
              "--output=json",
              "pods.yaml");
      Run theirs =
          run(
              files,
              System.getenv().getOrDefault("KYVERNO_BIN", "kyverno"),
              "apply",
              "policies",
              "--resource=pods.yaml",
              "--policy-report",
              "--output-format=json");
      Set<String> failures = failuresOfKyverno(theirs.report);
      assertThat(ours.report.at("reviews").items()).hasSize(PODS);
      assertThat(failuresOfFleetgate(ours.report)).isNotEmpty().isEqualTo(failures);
      report.target(
          Report.text("CPU of `review`, %d of Kyverno's policies on %,d Pods", policies, PODS),
          "0.2 times `kyverno apply`'s",
          5 * ours.cpuSeconds <= theirs.cpuSeconds,
          "%.2f times: %.1f s and %.1f s, with the same %,d failures",
          ours.cpuSeconds / theirs.cpuSeconds,
          ours.cpuSeconds,
          theirs.cpuSeconds,
          failures.size());
    } finally {
      MoreFiles.deleteRecursively(files.folder(), RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  /** Each policy has a folder of its own, and a file with that folder's name. */
  private static int copyPolicies(Path podSecurity, Workspace files) throws IOException {
    int count = 0;
    for (String profile : List.of("baseline", "restricted")) {
      try (Stream<Path> entries = Files.list(podSecurity.resolve(profile))) {
        for (Path folder : entries.filter(Files::isDirectory).toList()) {
          String name = folder.getFileName() + ".yaml";
          files.write("policies/" + name, Files.readString(folder.resolve(name)));
          count++;
        }
      }
    }
    return count;
  }

  private static void writeInput(Workspace files) {
    DumperOptions asKubectl = new DumperOptions();
    asKubectl.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    Yaml yaml = new Yaml(asKubectl);
    files.write(
        "pods.yaml",
        Pods.ofContainers(PODS, 1, 3).stream()
            .map(review -> Json.parse(review.body().getBytes()).at("request").at("object"))
            .map(pod -> "---\n" + yaml.dump(yaml.load(Json.text(pod))))
            .collect(Collectors.joining()));
    files.write(
        "namespaces.yaml",
        IntStream.range(0, Pods.NAMESPACES)
            .mapToObj(Pods::namespace)
            .map("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n"::formatted)
            .collect(Collectors.joining()));
    files.configure("{name: c0, snapshot: namespaces.yaml, auth: none}");
  }

  private static Run run(Workspace files, String... command) throws IOException {
    Path out = files.write("out.json", "");
    Path err = files.write("err.txt", "");
    long before = ticksOfEndedChildren();
    Process process =
        new ProcessBuilder(command)
            .directory(files.folder().toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      process.onExit().orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    } finally {
      process.destroyForcibly();
    }
    double seconds = (ticksOfEndedChildren() - before) / TICKS_PER_SECOND;
    String output = Files.readString(out);
    assertThat(output).as(Files.readString(err)).contains("{");
    return new Run(Json.parse(output.substring(output.indexOf('{'))), seconds);
  }

  /** A process that has ended no longer reports its CPU time, but its parent does. */
  private static long ticksOfEndedChildren() throws IOException {
    String stat = Files.readString(Path.of("/proc/self/stat"));
    List<String> fields = List.of(stat.substring(stat.lastIndexOf(')') + 2).split(" "));
    return Long.parseLong(fields.get(13)) + Long.parseLong(fields.get(14));
  }

  private static Set<String> failuresOfFleetgate(Value report) {
    Set<String> failures = new TreeSet<>();
    for (Value review : report.at("reviews").items()) {
      for (Value result : review.at("results").items()) {
        assertThat(result.at("effect").text()).isIn("audit", "deny");
        failures.add(review.at("name").text() + " " + result.at("policy").text());
      }
    }
    return failures;
  }

  private static Set<String> failuresOfKyverno(Value report) {
    List<String> failures = new ArrayList<>();
    for (Value result : report.at("results").items()) {
      assertThat(result.at("result").text()).isNotEqualTo("error");
      if (Set.of("fail", "warn").contains(result.at("result").text())) {
        String rule = result.at("policy").text() + "/" + result.at("rule").text();
        result
            .at("resources")
            .items()
            .forEach(pod -> failures.add(pod.at("name").text() + " " + rule));
      }
    }
    return new TreeSet<>(failures);
  }
}
