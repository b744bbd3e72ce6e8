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
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** {@code fleetgate review} beside {@code kyverno apply}, on Kyverno's Pod Security policies. */
final class KyvernoComparison {
  private static final int PODS =
      Integer.parseInt(System.getenv().getOrDefault("KYVERNO_PODS", "5000"));

  private KyvernoComparison() {}

  /** {@code library} is a checkout of Kyverno's policy library. */
  static void measure(Path library, Report report) throws IOException {
    Workspace files = new Workspace(Files.createTempDirectory("fleetgate-benchmark"));
    try {
      int policies = copyPolicies(library.resolve("pod-security"), files);
      writeInput(files);
      TimedRun ours =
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
      TimedRun theirs =
          run(
              files,
              System.getenv().getOrDefault("KYVERNO_BIN", "kyverno"),
              "apply",
              "policies",
              "--resource=pods.yaml",
              "--policy-report",
              "--output-format=json");
      Set<String> failures = failuresOfKyverno(theirs.report());
      assertThat(ours.report().at("reviews").items()).hasSize(PODS);
      assertThat(failuresOfFleetgate(ours.report())).isNotEmpty().isEqualTo(failures);
      report.target(
          Report.text("CPU of `review`, %d of Kyverno's policies on %,d Pods", policies, PODS),
          "0.2 times `kyverno apply`'s",
          5 * ours.cpuSeconds() <= theirs.cpuSeconds(),
          "%.2f times: %.1f s and %.1f s, with the same %,d failures",
          ours.cpuSeconds() / theirs.cpuSeconds(),
          ours.cpuSeconds(),
          theirs.cpuSeconds(),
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

  private static TimedRun run(Workspace files, String... command) throws IOException {
    return TimedRun.of(files, List.of(command));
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
