package dev.fleetgate.gateway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.cli.completion.CompletionCommand;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.gateway.telemetry.log.LogSetup;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point of {@code fleetgate.jar}. */
@Command(
    name = "fleetgate",
    description = "Admission control for a fleet of Kubernetes clusters.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Fine",
      "1:A finding: a denial, a violation, an invalid policy, a failed test or a fault",
      "2:Could not do the job"
    })
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          DemoCommand.class,
          ServeCommand.class,
          AgentCommand.class,
          CheckCommand.class,
          ReviewCommand.class,
          SnapshotCommand.class,
          TestCommand.class,
          AuditCommand.class,
          RolloutCommand.class,
          ReportCommand.class,
          ReplayCommand.class,
          JoinCommand.class,
          RegisterCommand.class,
          DoctorCommand.class,
          CreateSecretsCommand.class,
          CompletionCommand.class);

  private Main() {}

  public static void main(String[] arguments) {
    int status =
        run(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments);
    LogSetup.flush();
    System.exit(status);
  }

  static int run(PrintWriter out, PrintWriter err, String... arguments) {
    try {
      return commandLine(arguments.length == 0 ? "" : arguments[0])
          .setOut(out)
          .setErr(err)
          .setExpandAtFiles(false)
          .setCaseInsensitiveEnumValuesAllowed(true)
          .setParameterExceptionHandler(new UsageErrors())
          .setExecutionExceptionHandler((error, command, parsed) -> failed(error, err))
          .execute(arguments);
    } catch (Error error) {
      // If uncaught, it would exit with 1, which means a finding.
      return failed(error, err);
    }
  }

  /** Registers only the named command, if there is one, because picocli sets each up slowly. */
  private static CommandLine commandLine(String name) {
    List<Class<?>> named =
        // Unlisted, so that neither completion nor a suggestion offers it.
        Stream.concat(COMMANDS.stream(), Stream.of(TrainCommand.class))
            // Completion is derived from all the others.
            .filter(type -> type != CompletionCommand.class)
            .filter(type -> type.getAnnotation(Command.class).name().equals(name))
            .toList();
    CommandLine line = new CommandLine(new Main());
    (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
    return line;
  }

  private static int failed(Throwable error, PrintWriter err) {
    if (error instanceof CannotRunException) {
      String.valueOf(error.getMessage())
          .lines()
          .map(TerminalEscaper::printable)
          .forEach(err::println);
    } else {
      error.printStackTrace(err);
    }
    return ExitStatus.COULD_NOT_RUN;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"fleetgate " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
