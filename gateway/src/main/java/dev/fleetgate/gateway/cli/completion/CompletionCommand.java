package dev.fleetgate.gateway.cli.completion;

import java.io.PrintWriter;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Prints the completion script. The same one serves zsh, through its emulation of bash's. */
@Command(name = "completion", description = "Prints the completion script for bash or zsh.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class CompletionCommand implements Runnable {
  enum Shell {
    BASH,
    ZSH
  }

  @Spec private CommandSpec command;

  @Parameters(paramLabel = "bash|zsh", arity = "0..1", description = "The shell. Default: bash.")
  private Shell shell = Shell.BASH;

  @Override
  public void run() {
    CommandSpec root = command.root();
    PrintWriter out = command.commandLine().getOut();
    if (shell == Shell.ZSH) {
      out.print("(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }\n");
    }
    out.print(AutoComplete.bash(root.name(), root.commandLine()));
    out.flush();
  }
}
