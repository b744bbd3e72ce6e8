package dev.fleetgate.policies.dialect.kyverno;

import dev.fleetgate.policies.dialect.kyverno.cel.CelKinds;
import dev.fleetgate.policies.dialect.kyverno.classic.ClassicException;
import dev.fleetgate.policies.dialect.kyverno.classic.ClassicPolicyReader;
import dev.fleetgate.policies.dialect.kyverno.context.GlobalContextEntry;
import dev.fleetgate.policies.dialect.kyverno.image.RegistryNames;
import dev.fleetgate.policies.dialect.kyverno.match.KyvernoConfig;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Refusal;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.Policy;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Hands each of Kyverno's kinds to its reader, and refuses by name those that do not run. */
public final class KyvernoDialect implements Dialect {
  private static final String CLASSIC = "kyverno.io";

  /** Kyverno's groups that hold no policy: test files, and reports. */
  private static final Set<String> OTHER_GROUPS =
      Set.of("cli.kyverno.io", "chainsaw.kyverno.io", "reports.kyverno.io");

  private static final String GENERATES = "Fleetgate creates no objects";
  private static final String DELETES = "Fleetgate deletes no objects";

  /** Why each kind does not run. */
  private static final Map<String, String> REFUSED =
      Map.of(
          "CleanupPolicy", DELETES,
          "ClusterCleanupPolicy", DELETES,
          "DeletingPolicy", DELETES,
          "NamespacedDeletingPolicy", DELETES,
          "GeneratingPolicy", GENERATES,
          "NamespacedGeneratingPolicy", GENERATES);

  private record Reader(String group, String kind, Function<Manifest, List<PolicyPart>> read) {}

  /** Each reader checks the version. */
  private static final List<Reader> READERS =
      List.of(
          new Reader(CLASSIC, "ClusterPolicy", ClassicPolicyReader::read),
          new Reader(CLASSIC, "Policy", ClassicPolicyReader::read),
          new Reader(CLASSIC, "PolicyException", ClassicException::read),
          new Reader(CLASSIC, "GlobalContextEntry", GlobalContextEntry::compile),
          new Reader(CelKinds.GROUP, "ValidatingPolicy", CelKinds::validating),
          new Reader(CelKinds.GROUP, "NamespacedValidatingPolicy", CelKinds::validating),
          new Reader(CelKinds.GROUP, "MutatingPolicy", CelKinds::mutating),
          new Reader(CelKinds.GROUP, "NamespacedMutatingPolicy", CelKinds::mutating),
          new Reader(CelKinds.GROUP, "ImageValidatingPolicy", CelKinds::imageValidating),
          new Reader(CelKinds.GROUP, "NamespacedImageValidatingPolicy", CelKinds::imageValidating),
          new Reader(CelKinds.GROUP, "PolicyException", CelKinds::exception));

  @Override
  public int order() {
    return 25;
  }

  /** Also claims a policy with a misspelt group, or it would be taken for an unused object. */
  @Override
  public boolean claims(Manifest manifest) {
    ObjectType type = manifest.type();
    return ("." + type.group()).endsWith("." + CLASSIC)
        || KyvernoConfig.claims(manifest)
        || (type.kind().endsWith("Policy") && hasClassicRule(manifest));
  }

  private static boolean hasClassicRule(Manifest manifest) {
    return manifest.root().value().at("spec").at("rules").items().stream()
        .anyMatch(
            rule ->
                !rule.at("match").isNull()
                    && Stream.of("validate", "mutate", "verifyImages")
                        .anyMatch(body -> !rule.at(body).isNull()));
  }

  /** The name of a classic rule ends in the rule. That of another policy starts with its kind. */
  @Override
  public Optional<String> countedAs(Policy policy) {
    return Optional.of(policy.name().replaceFirst("^([^A-Z].*)/[^/]*$", "$1"));
  }

  @Override
  public boolean isNamespaced(Manifest manifest) {
    String kind = manifest.type().kind();
    return kind.startsWith("Namespaced")
        || Set.of("Policy", "PolicyException", "CleanupPolicy").contains(kind);
  }

  @Override
  public List<PolicyPart> compile(Manifest manifest) {
    ObjectType type = manifest.type();
    Field root = manifest.root();
    if (OTHER_GROUPS.contains(type.group()) || type.kind().equals("UpdateRequest")) {
      root.warn("not used: " + manifest + " is no policy");
      return List.of();
    }
    if (KyvernoConfig.claims(manifest)) {
      return List.of(KyvernoConfig.read(manifest));
    }
    for (Reader reader : READERS) {
      if (reader.group.equals(type.group()) && reader.kind.equals(type.kind())) {
        root.get("metadata").get("name").requiredString();
        return RegistryNames.addedTo(reader.read.apply(manifest), manifest);
      }
    }
    String reason = REFUSED.get(type.kind());
    if (reason != null) {
      root.get("kind").refuse(new Refusal(manifest.toString(), "", type.kind(), reason));
    } else {
      reportUnknown(manifest);
    }
    return List.of();
  }

  private static void reportUnknown(Manifest manifest) {
    String kind = manifest.type().kind();
    List<String> groups =
        READERS.stream().filter(reader -> reader.kind.equals(kind)).map(Reader::group).toList();
    if (groups.isEmpty()) {
      List<String> kinds = READERS.stream().map(Reader::kind).distinct().toList();
      manifest
          .root()
          .get("kind")
          .error(
              "\""
                  + kind
                  + "\" is no kind of Kyverno that runs here"
                  + Spelling.suggest(kind, kinds));
    } else {
      manifest
          .root()
          .get("apiVersion")
          .error("the group of a " + kind + " is " + String.join(" or ", groups));
    }
  }
}
