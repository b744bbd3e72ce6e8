package dev.fleetgate.policies.dialect.exemption;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.spi.exemption.Exemption;
import dev.fleetgate.policies.spi.exemption.ExemptionCondition;
import dev.fleetgate.policies.spi.exemption.ExemptionScope;
import dev.fleetgate.policies.spi.exemption.ObjectName;
import dev.fleetgate.policies.spi.exemption.Patterns;
import dev.fleetgate.policies.spi.exemption.Workloads;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads {@code Exemption}. What would be a warning elsewhere is an error here: a typo must never
 * widen an exemption.
 */
public final class ExemptionDialect implements Dialect {
  private static final ObjectType TYPE = new ObjectType("fleetgate.dev/v1", "Exemption");
  private static final List<String> SUBJECTS =
      List.of(
          "clusters",
          "clusterSelector",
          "namespaces",
          "namespaceSelector",
          "kinds",
          "names",
          "users",
          "groups");

  @Override
  public int order() {
    return 30;
  }

  @Override
  public boolean claims(Manifest manifest) {
    return manifest.type().group().equals(TYPE.group())
        || manifest.type().kind().equals(TYPE.kind());
  }

  @Override
  public List<PolicyPart> compile(Manifest manifest) {
    Field root = manifest.root().strict().keys("apiVersion", "kind", "metadata", "spec");
    root.get("apiVersion").required().oneOf(List.of(TYPE.apiVersion()));
    root.get("kind").required().oneOf(List.of(TYPE.kind()));
    root.get("metadata").keys("name", "namespace", "labels", "annotations");
    if (root.get("metadata").has("namespace")) {
      root.get("metadata")
          .get("namespace")
          .error("does not confine an exemption; list it in spec.namespaces");
    }
    Stream<String> keys = Stream.of("policies", "reason", "owner", "expires", "controllerUsers");
    Field spec =
        root.get("spec").keys(Stream.concat(keys, SUBJECTS.stream()).toArray(String[]::new));
    if (SUBJECTS.stream().noneMatch(spec::has)) {
      spec.error(
          "must say whom it covers, by one of "
              + String.join(", ", SUBJECTS)
              + "; to cover everything, write namespaces: ['*']");
    }
    Patterns kinds = patterns(spec, "kinds");
    Patterns names = patterns(spec, "names");
    ExemptionScope scope =
        new ExemptionScope(
            patterns(spec, "clusters"),
            selector(spec, "clusterSelector"),
            patterns(spec, "namespaces"),
            selector(spec, "namespaceSelector"),
            kinds,
            names,
            ObjectName.OWN,
            patterns(spec, "users"),
            spec.has("groups") ? patterns(spec.get("groups")) : null,
            workloads(spec, kinds, names));
    return List.of(
        new Exemption(
            root.get("metadata").get("name").requiredString(),
            patterns(spec.get("policies")),
            scope,
            spec.get("reason").requiredString(),
            spec.get("owner").string(),
            spec.has("expires") ? expiry(spec.get("expires")) : null,
            manifest.location(),
            exempted -> Optional.empty(),
            ExemptionCondition.NONE,
            MapValue.EMPTY));
  }

  private static Workloads workloads(Field spec, Patterns kinds, Patterns names) {
    if (!spec.has("controllerUsers")) {
      return Workloads.of(kinds, names, List.of());
    }
    Field list = spec.get("controllerUsers");
    List<String> users = list.nonEmptyList().stream().map(Field::requiredString).toList();
    Workloads workloads = Workloads.of(kinds, names, users);
    if (workloads.kinds().isEmpty()) {
      list.error("has no use, since kinds and names do not name a workload");
    } else if (users.stream().anyMatch(user -> user.contains("*"))) {
      list.error("takes whole names, and no globs");
    }
    return workloads;
  }

  private static Patterns patterns(Field spec, String key) {
    return spec.has(key) ? patterns(spec.get(key)) : Patterns.ANY;
  }

  private static Patterns patterns(Field list) {
    return Patterns.of(list.nonEmptyList().stream().map(Field::requiredString).toList(), list);
  }

  private static LabelSelector selector(Field spec, String key) {
    LabelSelector selector = LabelSelector.read(spec.get(key));
    if (spec.has(key) && selector.isEmpty()) {
      spec.get(key).error("selects nothing in particular; give it a label, or leave it out");
    }
    return selector;
  }

  private static Instant expiry(Field field) {
    String text = field.value().text();
    try {
      return text.contains("T")
          ? OffsetDateTime.parse(text).toInstant()
          : LocalDate.parse(text).atStartOfDay().toInstant(ZoneOffset.UTC);
    } catch (DateTimeParseException error) {
      field.error(
          "must be a date such as 2030-01-31, or a time with its zone such as 2030-01-31T18:00:00Z");
      return Instant.MIN;
    }
  }
}
