package dev.fleetgate.gateway.cli;

import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.RepeatedWarnings;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command, with its output streams. It returns an {@link ExitStatus}. */
@SuppressWarnings("NullAway.Init") // picocli sets the field.
abstract class Subcommand implements Callable<Integer> {
  @Spec private CommandSpec command;

  final PrintWriter out() {
    return command.commandLine().getOut();
  }

  final PrintWriter err() {
    return command.commandLine().getErr();
  }

  final void printError(String line) {
    err().println(TerminalEscaper.printable(line));
  }

  /** Prints the problems that are left after a successful load. */
  final void printWarnings(Problems problems) {
    RepeatedWarnings.grouped(problems.all()).forEach(warning -> printError(warning.toString()));
  }
}
