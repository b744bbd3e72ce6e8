package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.fleetgate.gateway.testing.Workspace;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The exit status and output of a command that ran in this process. */
public record Ran(int status, String out, String err) {
  public static Ran command(String name, Path config, Object... arguments) {
    return arguments(
        Stream.concat(Stream.of(name, "--config", config), Stream.of(arguments))
            .map(Object::toString)
            .toArray(String[]::new));
  }

  public static Ran arguments(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status = Main.run(new PrintWriter(out, true), new PrintWriter(err, true), arguments);
    return new Ran(status, out.toString(), err.toString());
  }

  public Ran expect(int expected) {
    assertThat(status).as(out + err).isEqualTo(expected);
    return this;
  }

  /** A policy that denies the creation of a core resource's objects named "bad". */
  static String policy(String name, String resource, String more) {
    String validations =
        "validations: [{expression: \"object.metadata.name != 'bad'\", message: no bad %s}]";
    // Two more spaces put the extra field inside matchConstraints.
    return Workspace.onCreate(
        name, resource, "  " + more + "\n  " + validations.formatted(name), "");
  }
}
