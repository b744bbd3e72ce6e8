package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.image.ImageRuleSource;
import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a ClusterPolicy or a Policy into one part for each rule. */
public final class ClassicPolicyReader {
  private static final Set<Operation> OF_VALIDATION = Set.of(Operation.values());
  private static final Set<Operation> OF_MUTATION = Set.of(Operation.CREATE, Operation.UPDATE);

  private final Manifest manifest;
  private final PolicyOptions policy;
  private final FailureAction action;
  private final Set<String> ids = new HashSet<>();
  private final List<ClassicRule<ValidateBody>> validations = new ArrayList<>();
  private final List<ClassicRule<MutateBody>> mutations = new ArrayList<>();

  private final List<ClassicRule<VerifyImagesBody>> verifications = new ArrayList<>();

  private ClassicPolicyReader(Manifest manifest) {
    this.manifest = manifest;
    this.policy = PolicyOptions.read(manifest, namespaceOf(manifest));
    this.action = FailureAction.ofPolicy(manifest.root().get("spec"));
  }

  public static List<PolicyPart> read(Manifest manifest) {
    Field root = manifest.root().keys("apiVersion", "kind", "metadata", "spec", "status");
    root.get("apiVersion").oneOf(List.of("kyverno.io/v1", "kyverno.io/v2beta1"));
    Field spec =
        root.get("spec")
            .keys(
                "rules",
                "applyRules",
                "failurePolicy",
                "validationFailureAction",
                "validationFailureActionOverrides",
                "emitWarning",
                "admission",
                "background",
                "webhookConfiguration",
                "webhookTimeoutSeconds",
                "schemaValidation",
                "mutateExistingOnPolicyUpdate",
                "generateExisting",
                "generateExistingOnPolicyUpdate",
                "useServerSideApply");
    return new ClassicPolicyReader(manifest)
        .readRules(
            spec.get("rules").nonEmptyList().stream().map(RuleLint::withoutEmptySections).toList());
  }

  private static String namespaceOf(Manifest manifest) {
    if (!manifest.type().kind().equals("Policy")) {
      return "";
    }
    if (manifest.namespace().isEmpty()) {
      manifest
          .root()
          .get("metadata")
          .warn("has no namespace, so the Policy applies in \"default\"");
      return "default";
    }
    return manifest.namespace();
  }

  private List<PolicyPart> readRules(List<Field> rules) {
    Set<String> names = new HashSet<>();
    boolean sound = true;
    for (Field rule : rules) {
      String name = rule.get("name").requiredString();
      if (!name.isEmpty() && !names.add(name)) {
        rule.get("name").error("\"" + name + "\" is used twice");
      }
      sound &= rule.readOrNull(field -> readWritten(field, name)) != null;
    }
    if (!sound) {
      return List.of();
    }
    List<Autogen.Generated> generated = Autogen.generate(manifest.root().get("metadata"), rules);
    if (!generated.isEmpty()) {
      rules.stream().filter(Autogen::isStoredCopy).forEach(this::drop);
    }
    for (Autogen.Generated each : generated) {
      // Its warnings were given for the rule that it comes from.
      Problems problems = new Problems();
      readRule(each.rule().reportingTo(problems), each.name());
      problems
          .errors()
          .forEach(error -> each.rule().error("as " + each.name() + ": " + error.message()));
    }
    List<PolicyPart> parts = new ArrayList<>();
    validations.forEach(rule -> parts.add(new ClassicValidator.Part(rule)));
    parts.addAll(ClassicMutator.partsOf(List.copyOf(mutations)));
    for (ClassicRule<VerifyImagesBody> rule : verifications) {
      parts.add(new ImageValidator.Part(rule));
      parts.addAll(ImagePinner.partsOf(rule));
    }
    return parts;
  }

  private Field readWritten(Field rule, String name) {
    rule.keys(
        "name",
        "match",
        "exclude",
        "context",
        "preconditions",
        "celPreconditions",
        "validate",
        "mutate",
        "generate",
        "verifyImages",
        "imageExtractors",
        "reportProperties",
        "skipBackgroundRequests");
    RuleSource source = sourceOf(rule);
    if (RuleLint.refuses(rule, source)) {
      return rule;
    }
    if (Stream.of("validate", "mutate", "verifyImages")
            .map(rule::get)
            .filter(Field::present)
            .count()
        != 1) {
      rule.error("needs exactly one of validate, mutate and verifyImages");
      return rule;
    }
    if (rule.get("mutate").present() && !policy.admission()) {
      rule.get("mutate").error("would never run, since spec.admission is false");
    }
    RuleLint.check(rule, source);
    readRule(rule, name);
    return rule;
  }

  private RuleSource sourceOf(Field rule) {
    return new RuleSource(manifest.toString(), policy.namespace(), rule.get("name").value().text());
  }

  /** {@code wholeName} tells generated rules apart whose names are cut short alike. */
  private void readRule(Field rule, String wholeName) {
    RuleSource source = sourceOf(rule);
    boolean validates = rule.get("validate").present();
    RuleHead head = RuleHead.read(rule, source, policy, validates ? OF_VALIDATION : OF_MUTATION);
    if (!ids.add(head.id())) {
      head = head.withId(policy.key() + "/" + wholeName);
    }
    if (validates) {
      ValidateBody body = ValidateBody.read(rule, source, policy, action);
      if (body != null) {
        validations.add(new ClassicRule<>(head, body));
      }
    } else if (rule.get("verifyImages").present()) {
      ImageRuleSource origin = new ImageRuleSource(manifest, source.namespace(), source.rule());
      verifications.add(new ClassicRule<>(head, VerifyImagesBody.read(rule, origin, action)));
    } else {
      MutateBody body = MutateBody.read(rule, source);
      if (body != null) {
        mutations.add(new ClassicRule<>(head, body));
      }
    }
  }

  private void drop(Field rule) {
    String name = rule.get("name").string();
    ids.remove(policy.key() + "/" + name);
    validations.removeIf(each -> each.head().name().equals(name));
    mutations.removeIf(each -> each.head().name().equals(name));
    verifications.removeIf(each -> each.head().name().equals(name));
  }
}
