package dev.fleetgate.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.registry.testbed.Binaries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A repository with a work tree, on the branch {@code main}, that the real git program keeps. */
public record GitRepository(Path folder) {
  public static GitRepository create(Path folder) throws IOException {
    GitRepository repository = new GitRepository(Files.createDirectories(folder));
    repository.git("init", "--quiet", "--initial-branch=main");
    return repository;
  }

  public String url() {
    return "file://" + folder.toAbsolutePath();
  }

  public GitRepository write(String name, String content) {
    new Workspace(folder).write(name, content);
    return this;
  }

  public GitRepository link(String name, String target) throws IOException {
    Files.createSymbolicLink(folder.resolve(name), Path.of(target));
    return this;
  }

  /** Commits the whole work tree, and returns the commit. */
  public String commit() {
    git("add", "--all");
    return commitStaged();
  }

  public String commitStaged() {
    git("commit", "--quiet", "--allow-empty", "--message=change");
    return git("rev-parse", "HEAD");
  }

  public String git(String... arguments) {
    try {
      Process git = command(arguments).redirectErrorStream(true).start();
      String output = new String(git.getInputStream().readAllBytes(), UTF_8);
      assertThat(git.onExit().join().exitValue()).as(output).isZero();
      return output.strip();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** It reads no configuration of this machine. */
  public ProcessBuilder command(String... arguments) {
    List<String> command = new ArrayList<>(List.of(Binaries.find("git").toString()));
    command.addAll(List.of("-c", "user.name=Test", "-c", "user.email=test@example.com"));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
    builder.environment().put("GIT_CONFIG_GLOBAL", "/dev/null");
    builder.environment().put("GIT_CONFIG_NOSYSTEM", "1");
    return builder;
  }
}
