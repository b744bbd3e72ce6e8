package dev.fleetgate.policies.dialect.kyverno.image;

import com.google.common.collect.ContiguousSet;
import dev.fleetgate.policies.dialect.kyverno.condition.ConditionResult;
import dev.fleetgate.policies.dialect.kyverno.condition.Conditions;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.kubernetes.ImageInfo;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.image.ImageReference;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.spi.signature.Verification;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An item of {@code verifyImages}: which images it covers, and who must vouch for them. */
public final class ImageRequirement {
  /** What an item says of an image's name. */
  public enum Coverage {
    OTHER,
    SKIPPED,
    COVERED
  }

  private final ImagePatterns included;
  private final ImagePatterns skipped;
  private final RegistryCredentials credentials;
  private final DigestRule digests;
  private final boolean required;
  private final List<AttestorSet> attestors;
  private final List<RequiredAttestation> attestations;
  private final @Nullable Conditions denial;
  private final VariableTemplate message;
  private final Location location;
  private final VariableReads reads;
  private final boolean readsImage;

  /** Reports its mistakes. The caller reads {@code failureAction}. */
  public ImageRequirement(Field entry, ImageRuleSource source) {
    checkKeys(entry, source);
    List<String> references = new ArrayList<>(entry.get("imageReferences").strings());
    if (!entry.get("image").string().isEmpty()) {
      references.add(entry.get("image").string());
    }
    if (references.isEmpty()) {
      entry.error("needs imageReferences");
    }
    this.included = ImagePatterns.of(references);
    this.skipped = ImagePatterns.of(entry.get("skipImageReferences").strings());
    this.credentials =
        RegistryCredentials.read(entry.get("imageRegistryCredentials"), source.namespace());
    this.digests = DigestRule.read(entry, source.policy());
    this.required = DigestRule.onUnlessFalse(entry.get("required"));

    // The older fields name a signer of the attestations if there are any, and else of the image.
    List<Field> older = AttestorReader.ofOlderFields(entry);
    List<Field> sets = entry.get("attestors").list();
    this.attestations =
        entry.get("attestations").list().stream()
            .map(item -> RequiredAttestation.read(item, entry, older, sets, source))
            .toList();
    this.attestors =
        new AttestorReader(
                new AttestorTemplate.Scope(entry, source.namespace(), null, false), source)
            .readAll(
                attestations.isEmpty()
                    ? Stream.concat(sets.stream(), older.stream()).toList()
                    : sets);

    Field validate = entry.get("validate").strict().keys("message", "deny");
    Field deny = validate.get("deny").keys("conditions");
    this.denial = deny.present() ? ImageRuleSource.conditions(deny.get("conditions")) : null;
    this.message = VariableTemplate.compile(validate.get("message").string());
    this.location = entry.location();
    this.reads = allReads();
    this.readsImage = reads.mayRead("image");
  }

  /** A misspelt {@code attestors} would leave an item that verifies nothing. */
  private static void checkKeys(Field entry, ImageRuleSource source) {
    entry
        .strict()
        .keys(
            "type",
            "failureAction",
            "imageReferences",
            "skipImageReferences",
            "attestors",
            "attestations",
            "validate",
            "mutateDigest",
            "verifyDigest",
            "required",
            "useCache",
            "imageRegistryCredentials",
            "repository",
            "cosignOCI11",
            "annotations",
            "image",
            "key",
            "roots",
            "subject",
            "issuer",
            "additionalExtensions");
    entry.get("cosignOCI11").flag();
    entry.get("repository").string();
    entry.get("annotations").members().values().forEach(Field::string);
    if (entry.get("type").oneOf(List.of("Cosign", "SigstoreBundle", "Notary")).equals("Notary")) {
      source.refuse(entry.get("type"), "Notary", CosignSettings.NO_NOTARY);
    }
  }

  private Stream<AttestorTemplate> templates() {
    return Stream.concat(
            attestors.stream(), attestations.stream().flatMap(each -> each.attestors().stream()))
        .flatMap(AttestorSet::templates);
  }

  private VariableReads allReads() {
    Stream<Conditions> conditions =
        Stream.concat(
            Stream.ofNullable(denial),
            attestations.stream().flatMap(each -> each.conditions().stream()));
    return Stream.concat(
            templates().map(AttestorTemplate::reads), conditions.map(Conditions::reads))
        .reduce(message.reads().plus(included.reads()).plus(skipped.reads()), VariableReads::plus);
  }

  public VariableReads reads() {
    return reads;
  }

  public RegistryCredentials credentials() {
    return credentials;
  }

  /** Of the Secrets that hold its keys. */
  public Requirements requirements() {
    return templates()
        .map(AttestorTemplate::requirements)
        .reduce(Requirements.NONE, Requirements::and);
  }

  public DigestRule digests() {
    return digests;
  }

  public Location location() {
    return location;
  }

  public boolean hasAttestors() {
    return !attestors.isEmpty() || !attestations.isEmpty();
  }

  /** Whether it verifies nothing itself, and demands that another item does. */
  public boolean reliesOnOthers() {
    return required && !hasAttestors();
  }

  /**
   * Any spelling of an image is covered, but only the written one is skipped. A tag beside a digest
   * skips it only if the tag has that digest, since the container runtime ignores such a tag.
   */
  public Coverage coverage(ImageInfo image, ImageReader reader, RuleVariables variables) {
    boolean pinned = !image.digest().isEmpty();
    String written = image.reference();
    if (!included.match(written, variables)
        && ImageSpellings.of(image).stream().noneMatch(name -> included.match(name, variables))) {
      return Coverage.OTHER;
    }
    boolean skips =
        skipped.match(written, variables)
            || (pinned
                && !image.tag().isEmpty()
                && skipped.match(image.referenceWithTag(), variables)
                && reader.tagHasDigest(image, variables.evaluation()));
    return skips ? Coverage.SKIPPED : Coverage.COVERED;
  }

  /** The image by its digest. Throws {@link ImageException}. */
  public static ImageReference resolve(ImageInfo image, ImageReader reader, Evaluation evaluation) {
    return reader.resolve(
        image.registry().isEmpty()
            ? ImageReader.parse(image.reference(), evaluation)
            : ImageReference.of(image),
        evaluation);
  }

  /** Null if all vouch for it, and else Kyverno's message. Throws {@link VariableException}. */
  public @Nullable String failure(ImageInfo info, ImageReader reader, RuleVariables outer) {
    try {
      ImageReference image = resolve(info, reader, outer.evaluation());
      RuleVariables variables = readsImage ? outer.withData(variableOf(info, image)) : outer;
      List<String> failures = new ArrayList<>();
      Map<String, Value> predicates = new HashMap<>();
      variables
          .evaluation()
          .forEach(
              ContiguousSet.closedOpen(0, attestors.size() + attestations.size()).asList(),
              i -> {
                if (failures.isEmpty()) {
                  int later = i - attestors.size();
                  String failure =
                      later < 0
                          ? unsigned(i, info, image, reader, variables)
                          : attestations
                              .get(later)
                              .failure(
                                  image,
                                  reader,
                                  ".attestations[" + later + "]",
                                  variables,
                                  predicates);
                  Optional.ofNullable(failure).ifPresent(failures::add);
                }
              });
      return failures.isEmpty() ? denied(variables, predicates) : failures.get(0);
    } catch (ImageException absent) {
      return notVerified(info, String.valueOf(absent.getMessage()));
    }
  }

  private @Nullable String unsigned(
      int position,
      ImageInfo info,
      ImageReference image,
      ImageReader reader,
      RuleVariables variables) {
    AttestorSet.Question question =
        (attestor, place) -> {
          Verification found = reader.verify(image, attestor, variables.evaluation());
          return found.isVerified() ? null : place + ": " + found.reason();
        };
    AttestorSet.Tally tally =
        attestors.get(position).ask(question, ".attestors[" + position + "]", variables);
    return tally.isEnough() ? null : notVerified(info, tally.objections());
  }

  private static String notVerified(ImageInfo image, String why) {
    return "failed to verify image " + image.reference() + ": " + why;
  }

  /** It is the same before and after the image is pinned, since conditions run both times. */
  private static MapValue variableOf(ImageInfo info, ImageReference image) {
    MapValue parts =
        MapValue.builder()
            .put("reference", info.tag().isEmpty() ? info.reference() : info.referenceWithTag())
            .put("referenceWithTag", info.referenceWithTag())
            .put("registry", info.registry())
            .put("path", info.path())
            .put("name", info.name())
            .put("tag", info.tag())
            .put("digest", image.digest())
            .build();
    return MapValue.builder().put("image", parts).build();
  }

  private @Nullable String denied(RuleVariables outer, Map<String, Value> predicates) {
    if (denial == null) {
      return null;
    }
    MapValue.Builder named = MapValue.builder();
    predicates.forEach(named::put);
    RuleVariables variables = outer.withData(named.build());
    String failed = "validation in verifyImages failed: ";
    try {
      ConditionResult result = denial.evaluate(variables);
      if (!result.holds()) {
        return null;
      }
      String text =
          Stream.of(message.document().text(), result.message())
              .filter(part -> !part.isEmpty())
              .collect(Collectors.joining("; "));
      variables.evaluation().steps().take(text.length());
      return failed
          + (text.isEmpty()
              ? "validation error: imageVerify failed"
              : VariableTemplate.compile(text).substitute(variables).text());
    } catch (VariableException error) {
      return failed + "failed to check deny conditions: " + error.getMessage();
    }
  }
}
