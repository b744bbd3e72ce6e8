package dev.fleetgate.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.math.Quantiles;
import dev.fleetgate.gateway.testing.ImageJvm;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import dev.fleetgate.policies.model.value.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The CPU of {@code fleetgate review} for one Pod, which is nearly all the start of a JVM. */
final class CommandStart {
  private static final int RUNS = 5;
  private static final Path LAUNCHER = Path.of("../fleetgate").toAbsolutePath().normalize();
  private static final List<String> REVIEW =
      List.of("review", "--config=fleetgate.yaml", "--cluster=c0", "pod.json");

  private CommandStart() {}

  static void measure(Path baseline, Bench bench, Report report) throws IOException {
    Workspace files = bench.newWorkspace();
    files.write("policies/all.yaml", Rules.cel(20) + Rules.rego(20));
    files.write("cluster.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: team-0}}");
    files.write(
        "pod.json",
        Json.text(Json.parse(Pods.USUAL.get(0).body().getBytes()).at("request").at("object")));
    files.configure("{name: c0, snapshot: cluster.yaml, auth: none}");
    for (Path jdk : Stream.of(Images.OWN_JDK, Jar.JDK).distinct().toList()) {
      compare(files, jdk, baseline, report);
    }
  }

  private static void compare(Workspace files, Path jdk, Path baseline, Report report)
      throws IOException {
    String java = jdk.resolve("bin/java").toString();
    List<String> launcher = List.of("env", "JAVA_HOME=" + jdk, LAUNCHER.toString());
    // The first run makes the cache.
    cpu(files, launcher);
    List<Double> built = new ArrayList<>();
    List<Double> bare = new ArrayList<>();
    List<Double> released = new ArrayList<>();
    for (int i = 0; i < RUNS; i++) {
      built.add(cpu(files, launcher));
      bare.add(cpu(files, List.of(java, "-jar", Jar.BUILT.toAbsolutePath().toString())));
      // The last release's launcher gave the JVM no options.
      released.add(cpu(files, List.of(java, "-jar", baseline.toString())));
    }
    double times = median(built) / median(released);
    report.target(
        "CPU for `./fleetgate review` of one Pod, on JDK " + ImageJvm.versionOf(jdk),
        "0.5 times the released jar's",
        times <= 0.5,
        "%.2f times: %.2f s and %.2f s; %.2f s with plain `java -jar`",
        times,
        median(built),
        median(released),
        median(bare));
  }

  private static double cpu(Workspace files, List<String> program) throws IOException {
    TimedRun run = TimedRun.of(files, Stream.concat(program.stream(), REVIEW.stream()).toList());
    assertThat(run.out()).as(run.err()).endsWith(": allowed\n");
    return run.cpuSeconds();
  }

  private static double median(List<Double> values) {
    return Quantiles.median().compute(values);
  }
}
