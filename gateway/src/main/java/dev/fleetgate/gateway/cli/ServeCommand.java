package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.CannotRunException;
import dev.fleetgate.gateway.log.LogSetup;
import dev.fleetgate.gateway.server.Gateway;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Runs the gateway.")
@SuppressWarnings("NullAway.Init") // picocli sets the options.
final class ServeCommand implements Callable<Integer> {
  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "The configuration.")
  private Path config;

  @Override
  public Integer call() throws CannotRunException, InterruptedException {
    LogSetup.includeInfo();
    Gateway gateway = Gateway.start(config);
    return runUntilSignalled(gateway::close);
  }

  /** Never returns. A clean stop exits with 0, not with the JVM's 143 for SIGTERM. */
  static int runUntilSignalled(Runnable stop) throws InterruptedException {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  stop.run();
                  LogSetup.flush();
                  Runtime.getRuntime().halt(ExitStatus.FINE);
                },
                "fleetgate-stop"));
    Thread.currentThread().join();
    return ExitStatus.FINE;
  }
}
