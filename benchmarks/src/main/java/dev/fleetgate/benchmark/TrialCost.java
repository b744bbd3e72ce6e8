package dev.fleetgate.benchmark;

import static org.awaitility.Awaitility.await;

import dev.fleetgate.gateway.testing.Endpoint;
import dev.fleetgate.gateway.testing.Jar;
import dev.fleetgate.gateway.testing.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** What the trial of one changed policy in twenty adds to a review's cost. */
final class TrialCost {
  private static final double TARGET = 1.3;

  private TrialCost() {}

  static void measure(Bench bench, Report report) throws IOException {
    String policies = Rules.cel(20);
    Bench.Started gateway = bench.start(1, policies, Bench.ONE_GIBIBYTE);
    Workspace files = gateway.files();
    String config = Files.readString(files.folder().resolve("fleetgate.yaml"));
    files.write(
        "fleetgate.yaml",
        config.replace("path: policies", "path: policies, rollout: {stages: [{trial: 24h}]}"));
    awaitState(gateway.endpoint(), "complete");
    files.write("policies/all.yaml", policies.replaceFirst(": not met", ": still not met"));
    awaitState(gateway.endpoint(), "trial");
    try (Subject onTrial = new Subject(gateway.server(), Pods.USUAL).warm()) {
      double droppedCold = findings(gateway.endpoint(), "dropped");
      List<Subject.Cost> costs = Subject.costs(onTrial, bench.cel());
      double times = costs.get(0).times(costs.get(1));
      double dropped = findings(gateway.endpoint(), "dropped") - droppedCold;
      double compared = findings(gateway.endpoint(), "requests");
      awaitState(gateway.endpoint(), "trial");
      report.target(
          "CPU per review, during a trial of one changed policy in twenty",
          TARGET + " times",
          times <= TARGET && dropped == 0 && compared > 0,
          "%.2f times; %,.0f compared, %,.0f dropped",
          times,
          compared,
          dropped);
    }
  }

  private static double findings(Endpoint gateway, String type) {
    return gateway.metric("fleetgate_rollout_trial_findings{set=\"all\",type=\"" + type + "\"}");
  }

  private static void awaitState(Endpoint gateway, String state) {
    await()
        .atMost(Jar.TIMEOUT)
        .until(
            () ->
                gateway.metric("fleetgate_rollout_state{set=\"all\",state=\"" + state + "\"}")
                    == 1);
  }
}
