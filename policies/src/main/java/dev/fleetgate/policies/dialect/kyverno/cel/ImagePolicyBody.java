package dev.fleetgate.policies.dialect.kyverno.cel;

import dev.fleetgate.policies.dialect.kyverno.context.GlobalContext;
import dev.fleetgate.policies.dialect.kyverno.image.CosignSettings;
import dev.fleetgate.policies.dialect.kyverno.image.DigestRule;
import dev.fleetgate.policies.dialect.kyverno.image.ImageReader;
import dev.fleetgate.policies.dialect.shared.CelChecks;
import dev.fleetgate.policies.dialect.shared.Expressions;
import dev.fleetgate.policies.language.cel.Expression;
import dev.fleetgate.policies.language.cel.ExpressionKind;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.signature.Claim;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The expressions of an ImageValidatingPolicy, with what they refer to.
 *
 * @param lists the expressions of {@code images}, by name
 * @param attestations what each name asks of an attestor
 * @param unnamed the lists of containers whose images count among {@code images.containers}, since
 *     no expression would look at them otherwise
 * @param indexesLists an expression picks an image by its position, which a part of a list would
 *     shift
 */
record ImagePolicyBody(
    ValidatingBody validations,
    ImageMatch images,
    Map<String, Expression> lists,
    Map<String, ImageAttestor> attestors,
    Map<String, Claim> attestations,
    Set<String> unnamed,
    boolean indexesLists) {
  private static final Pattern INDEXED = Pattern.compile("\\bimages(?:\\.\\w++|\\[[^]]*+])\\[");
  private static final ExpressionKind IMAGES =
      ExpressionKind.returning("list(string)", "list(dyn)", "dyn");

  /** cosign's short names of predicate types. */
  private static final Map<String, String> PREDICATE_TYPES =
      Map.of(
          "custom", "https://cosign.sigstore.dev/attestation/v1",
          "slsaprovenance", "https://slsa.dev/provenance/v0.2",
          "slsaprovenance02", "https://slsa.dev/provenance/v0.2",
          "slsaprovenance1", "https://slsa.dev/provenance/v1",
          "spdx", "https://spdx.dev/Document",
          "spdxjson", "https://spdx.dev/Document",
          "cyclonedx", "https://cyclonedx.org/bom",
          "link", "https://in-toto.io/Link/v1",
          "vuln", "https://cosign.sigstore.dev/attestation/vuln/v1",
          "openvex", "https://openvex.dev/ns");

  static ImagePolicyBody read(Manifest manifest, CelPolicyHead head, Field spec) {
    String namespace = head.identity().namespace();
    Expressions expressions = KyvernoEnvironment.imageValidating(head.identity().namespaced());
    // They come first, because Kyverno gives them no variables.
    Map<String, Expression> lists = new LinkedHashMap<>();
    byName(spec.get("images"))
        .forEach(
            (name, item) ->
                expressions
                    .compile(item.keys("name", "expression").get("expression"), IMAGES)
                    .ifPresent(list -> lists.put(name, list)));
    spec.get("validations").nonEmptyList();
    CelChecks checks = ValidatingBody.readChecks(head, spec, expressions);
    Map<String, ImageAttestor> attestors = new LinkedHashMap<>();
    byName(spec.get("attestors"))
        .forEach(
            (name, item) ->
                attestors.put(name, new ImageAttestor(item, manifest, namespace, expressions)));
    boolean withStatement =
        !expressions.compiler().calls(RegistryLibrary.PAYLOAD::equals).isEmpty();
    Map<String, Claim> attestations = new LinkedHashMap<>();
    byName(spec.get("attestations"))
        .forEach((name, item) -> attestations.put(name, readClaim(item, manifest, withStatement)));
    return new ImagePolicyBody(
        ValidatingBody.of(checks, manifest, head, spec, expressions),
        ImageMatch.read(spec.get("matchImageReferences"), manifest),
        lists,
        attestors,
        attestations,
        lists.containsKey("containers") ? Set.of() : unnamedLists(spec),
        sourcesOf(spec).stream().anyMatch(INDEXED.asPredicate()));
  }

  private static Map<String, Field> byName(Field list) {
    Map<String, Field> items = new LinkedHashMap<>();
    for (Field item : list.list()) {
      String name = item.get("name").requiredString();
      if (items.put(name, item) != null) {
        item.get("name").error("\"" + name + "\" is used twice");
      }
    }
    return items;
  }

  private static Claim readClaim(Field item, Manifest manifest, boolean withStatement) {
    if (item.keys("name", "intoto", "referrer").get("referrer").present()) {
      CelRefusals.refuse(
          manifest,
          item.get("referrer"),
          "Notary",
          "only Notary verifies a referrer, and " + CosignSettings.NO_NOTARY);
      return Claim.SIGNATURE;
    }
    String type = item.get("intoto").keys("type").get("type").requiredString();
    return new Claim.Attestation(PREDICATE_TYPES.getOrDefault(type, type), withStatement);
  }

  private static Set<String> unnamedLists(Field spec) {
    if (!DigestRule.onUnlessFalse(spec.get("validationConfigurations").get("required"))) {
      return Set.of();
    }
    List<String> sources = sourcesOf(spec);
    return Stream.of("initContainers", "ephemeralContainers")
        .filter(list -> sources.stream().noneMatch(source -> source.contains(list)))
        .collect(Collectors.toUnmodifiableSet());
  }

  private static List<String> sourcesOf(Field spec) {
    return Stream.of("variables", "validations")
        .flatMap(key -> spec.value().at(key).items().stream())
        .map(item -> item.at("expression").text())
        .toList();
  }

  ImagePolicyBody forStoredObjects() {
    return new ImagePolicyBody(
        validations.forStoredObjects(),
        images,
        lists,
        attestors,
        attestations,
        unnamed,
        indexesLists);
  }

  Requirements requirements(GlobalContext globalContext, ImageReader reader) {
    return attestors.values().stream()
        .map(attestor -> attestor.requirements(reader))
        .reduce(
            validations.calls().requirements(globalContext).and(reader.requirements()),
            Requirements::and);
  }
}
