package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.policyset.CompiledConfig;
import dev.fleetgate.gateway.support.CannotRunException;
import dev.fleetgate.policies.model.source.Problems;
import picocli.CommandLine.Option;

/** The {@code --files} option of the commands that use a cluster's policies. */
final class FilesOption {
  @Option(
      names = "--files",
      description = "Uses each set's files, also where a rollout keeps another revision in force.")
  private boolean files;

  CompiledConfig load(ConfigOption config, Problems problems) throws CannotRunException {
    return files ? config.loadFiles(problems) : config.load(problems);
  }

  /** For a command whose result reaches clusters. */
  CompiledConfig loadInForce(ConfigOption config, Problems problems) throws CannotRunException {
    return files ? config.loadFiles(problems) : config.loadInForce(problems);
  }
}
