package dev.fleetgate.gateway.cli;

import dev.fleetgate.gateway.CannotRunException;
import dev.fleetgate.gateway.config.Config;
import dev.fleetgate.gateway.definition.Definition;
import dev.fleetgate.gateway.files.Disk;
import dev.fleetgate.gateway.files.FileWatch;
import dev.fleetgate.policies.source.Problems;
import dev.fleetgate.policies.source.SourceFile;
import dev.fleetgate.policies.source.Spelling;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Option;

/** The {@code --config} option of the commands that act on clusters. */
@SuppressWarnings("NullAway.Init") // picocli sets the option.
final class ConfigOption {
  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "The configuration.")
  private Path file;

  Path file() {
    return file;
  }

  Definition load(Problems problems) throws CannotRunException {
    Definition definition = Definition.load(file, new FileWatch(), problems);
    if (definition == null) {
      throw new CannotRunException(problems, "the configuration or its policies have errors");
    }
    return definition;
  }

  /** For a command that must work while the policies have errors. */
  Config loadWithoutPolicies(Problems problems) throws CannotRunException {
    SourceFile source = Disk.read(file, problems);
    Config config = source == null ? null : Config.read(file, source, problems);
    if (config == null || problems.hasErrors()) {
      throw new CannotRunException(problems, "the configuration has errors");
    }
    return config;
  }

  /** The clusters of these names; all of them if there is no name. */
  List<Definition.Member> select(Definition definition, List<String> wanted)
      throws CannotRunException {
    List<String> names =
        definition.clusters().stream().map(member -> member.config().name()).toList();
    for (String name : wanted) {
      if (!names.contains(name)) {
        throw new CannotRunException(
            file + " has no cluster \"" + name + "\"" + Spelling.suggest(name, names));
      }
    }
    return definition.clusters().stream()
        .filter(member -> wanted.isEmpty() || wanted.contains(member.config().name()))
        .toList();
  }
}
