package dev.fleetgate.gateway.cli.completion;

import java.io.PrintWriter;
import java.util.Set;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Prints the completion script. The same one serves zsh, through its emulation of bash's. */
@Command(
    name = "completion",
    description = "Prints the completion script, which serves both bash and zsh.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class CompletionCommand implements Runnable {
  @Spec private CommandSpec command;

  @Parameters(paramLabel = "bash|zsh", arity = "0..1", description = "The shell. Default: bash.")
  private String shell = "bash";

  @Override
  public void run() {
    if (!Set.of("bash", "zsh").contains(shell)) {
      throw new CommandLine.ParameterException(
          command.commandLine(), "the shell must be bash or zsh");
    }
    CommandSpec root = command.root();
    PrintWriter out = command.commandLine().getOut();
    out.print(AutoComplete.bash(root.name(), root.commandLine()));
    out.flush();
  }
}
