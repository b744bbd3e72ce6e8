package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.cli.demo.TrainingFleet;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.telemetry.log.LogSetup;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The image's build and the launcher run it under a JVM that writes a cache of what it used. */
@Command(
    name = "train",
    hidden = true,
    description = "Runs a gateway and the common commands on samples, to train the JVM's cache.")
final class TrainCommand extends Subcommand {
  @Option(
      names = "--throwaway-cluster",
      paramLabel = "FOLDER",
      description = "The folder of a cluster that cluster.sh runs. Default: a snapshot.")
  private @Nullable Path cluster;

  @Option(names = "--port", description = "The loopback port that this cluster calls.")
  private int port = 8443;

  @Option(names = "--reviews", description = "How many the gateway judges. Default: 40.")
  private int reviews = 40;

  @Override
  public Integer call() throws IOException, CannotRunException {
    try (TrainingFleet fleet =
        cluster == null ? TrainingFleet.onSnapshot() : TrainingFleet.onLiveCluster(cluster, port)) {
      String config = "--config=" + fleet.config();
      String manifests = fleet.file("clusters/prod.yaml").toString();
      run("--help");
      run("check", config);
      run("test", fleet.file("suite.yaml").toString());
      run("review", config, "--all", "--output=json", fleet.file("review.json").toString());
      run("review", config, "--cluster=training", "--assume-new", manifests);
      run("audit", config);
      LogSetup.includeInfo();
      fleet.serve(reviews);
    }
    return ExitStatus.OK;
  }

  /** The samples are meant to have findings, so only a command that cannot run is a failure. */
  private static void run(String... arguments) throws CannotRunException {
    StringWriter errors = new StringWriter();
    int status = Main.run(new PrintWriter(Writer.nullWriter()), new PrintWriter(errors), arguments);
    if (status == ExitStatus.COULD_NOT_RUN) {
      throw new CannotRunException("cannot train on " + List.of(arguments) + ":\n" + errors);
    }
  }
}
