package dev.fleetgate.policies.dialect.sigstore;

import dev.fleetgate.policies.language.rego.CompileError;
import dev.fleetgate.policies.language.rego.DataReference;
import dev.fleetgate.policies.language.rego.RegoCompilation;
import dev.fleetgate.policies.language.rego.RegoProgram;
import dev.fleetgate.policies.language.rego.RegoResult;
import dev.fleetgate.policies.language.rego.Syntax;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@code policy} in Rego, for an attestation or for a ClusterImagePolicy as a whole. As in
 * cosign, its verdict is the rule {@code data.sigstore.isCompliant}.
 */
record ComplianceRule(RegoProgram program) {
  private static final String RULE = "isCompliant";
  private static final Pattern PACKAGE =
      Pattern.compile("(?m)^\\s*+package\\s++sigstore(?![\\w.\\[])");
  private static final String NOT_COMPLIANT = "policy is not compliant";

  /** Why the input fails the rule, and whether that is because the rule could not be evaluated. */
  record Failure(String text, boolean error) {}

  /** Gives the rule once its set is known, since its text may be in one of the set's ConfigMaps. */
  interface Source {
    /** Null after reporting an error. */
    @Nullable ComplianceRule link(LinkContext context);
  }

  /** Null if there is no policy, and after an error. */
  static @Nullable Source read(Field policy, Manifest manifest) {
    if (!policy.present()) {
      return null;
    }
    Field data = policy.get("data");
    Field reference = policy.get("configMapRef").keys("name", "namespace", "key");
    if (policy.get("type").required().oneOf(List.of("rego", "cue")).equals("cue")) {
      SigstoreDialect.refuse(
          policy.get("type"),
          manifest,
          "cue",
          "Fleetgate does not run CUE; write the policy in Rego");
    } else if (policy.get("remote").present()) {
      SigstoreDialect.refuse(
          policy.get("remote"),
          manifest,
          "remote",
          "Fleetgate does not fetch a remote policy; put its text in data");
    } else if (data.present() == reference.present()) {
      policy.error("needs exactly one of data and configMapRef");
    } else if (data.present()) {
      ComplianceRule rule = compile(data.requiredString(), data::errorInText);
      return context -> rule;
    } else {
      reference.get("name").requiredString();
      reference.get("key").requiredString();
      return context -> fromConfigMap(reference.reportingTo(context.problems()), context);
    }
    return null;
  }

  private static @Nullable ComplianceRule fromConfigMap(Field reference, LinkContext context) {
    String name = reference.get("name").string();
    String key = reference.get("key").string();
    List<String> texts =
        context.objects().stream()
            .filter(object -> ObjectType.of(object).equals(PolicyControllerConfig.CONFIG_MAP))
            .filter(object -> StoredObjects.name(object).equals(name))
            .map(object -> object.at("data").at(key).text())
            .toList();
    if (texts.size() != 1 || texts.get(0).isBlank()) {
      reference.error(
          "the policy set needs one ConfigMap \"%s\", with the key \"%s\"".formatted(name, key));
      return null;
    }
    return compile(texts.get(0), (line, message) -> reference.error(message));
  }

  private static @Nullable ComplianceRule compile(String text, BiConsumer<Integer, String> errors) {
    RegoCompilation compilation = RegoProgram.compile(text, List.of(), Syntax.V0, RULE, "sigstore");
    if (compilation instanceof RegoCompilation.Rejected rejected) {
      for (CompileError error : rejected.errors()) {
        errors.accept(
            error.line(),
            "at %s:%s of the Rego: %s".formatted(error.line(), error.column(), error.message()));
      }
      return null;
    }
    RegoProgram program = ((RegoCompilation.Compiled) compilation).program();
    if (!PACKAGE.matcher(text).find()) {
      errors.accept(1, "the Rego must be the package sigstore");
    }
    for (DataReference reference : program.dataReferences()) {
      errors.accept(reference.line(), "the Rego must name its own rules without data.sigstore");
    }
    return new ComplianceRule(program);
  }

  /** Empty if the input complies. */
  Optional<Failure> check(Value input, Evaluation evaluation) {
    RegoResult result = program.valueOf(input, evaluation, evaluation.steps());
    if (result instanceof RegoResult.Failed failed) {
      return Optional.of(new Failure("the Rego failed: " + failed.message(), true));
    }
    List<Value> values = ((RegoResult.Members) result).values();
    return objection(values.isEmpty() ? NullValue.NULL : values.get(0))
        .map(text -> new Failure(text, false));
  }

  /**
   * The rule is a boolean, or a set of objects with {@code result}, {@code error} and {@code
   * warning}. As in the policy controller, a result with a warning is no pass.
   */
  private static Optional<String> objection(Value verdict) {
    if (verdict == BoolValue.TRUE) {
      return Optional.empty();
    }
    String objection = NOT_COMPLIANT;
    for (Value response : verdict.items()) {
      if (response.at("result") == BoolValue.TRUE) {
        String warning = response.at("warning").text();
        return warning.isEmpty() ? Optional.empty() : Optional.of("warning: " + warning);
      }
      String error = response.at("error").text();
      objection = error.isEmpty() ? objection : NOT_COMPLIANT + ": " + error;
    }
    return Optional.of(objection);
  }
}
