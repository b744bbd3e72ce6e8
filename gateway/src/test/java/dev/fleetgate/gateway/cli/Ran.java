package dev.fleetgate.gateway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What came of a command that ran in this process. */
public record Ran(int status, String out, String err) {
  public static Ran command(String name, Path config, Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.run(
            new PrintWriter(out, true),
            new PrintWriter(err, true),
            Stream.concat(Stream.of(name, "--config", config), Stream.of(arguments))
                .map(Object::toString)
                .toArray(String[]::new));
    return new Ran(status, out.toString(), err.toString());
  }

  public Ran expect(int expected) {
    assertThat(status).as(out + err).isEqualTo(expected);
    return this;
  }

  /** A policy that denies the creation of a core resource's objects named "bad". */
  static String policy(String name, String resource, String more) {
    return """
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicy
        metadata: {name: %1$s}
        spec:
          validations: [{expression: "object.metadata.name != 'bad'", message: no bad %1$s}]
          matchConstraints:
            resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [%2$s]}]
            %3$s
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingAdmissionPolicyBinding
        metadata: {name: %1$s}
        spec: {policyName: %1$s, validationActions: [Deny]}
        """
        .formatted(name, resource, more);
  }
}
