package dev.fleetgate.policies.dialect.krail;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.source.Documents;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Dialect;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds k-rail's configuration and exemptions: bare, in a ConfigMap, or in its chart's values. */
public final class KrailDialect implements Dialect {
  private static final ObjectType CONFIG_MAP = new ObjectType("v1", "ConfigMap");
  private static final Set<String> CHART_NAMES = Set.of("k-rail-config", "k-rail-exemptions");
  private static final List<String> DISTINCTIVE_KEYS =
      List.of("exempt_policies", "global_report_only", "policy_config");

  @Override
  public String title() {
    return "k-rail";
  }

  @Override
  public boolean claims(Manifest manifest) {
    if (manifest.type().equals(CONFIG_MAP)) {
      // A ConfigMap that turns out to be a param must get no errors from this dialect.
      Field data = manifest.root().reportingTo(new Problems()).get("data");
      return data.members().values().stream().anyMatch(text -> holdsFile(manifest, text));
    }
    Value document = manifest.root().value();
    return !manifest.isObject() && (isFile(document) || isValues(document));
  }

  @Override
  public List<PolicyPart> compile(Manifest manifest) {
    Field root = manifest.root();
    if (!manifest.isObject()) {
      return isValues(root.value()) ? readValues(root) : readFile(root);
    }
    List<PolicyPart> parts = new ArrayList<>();
    for (Field text : root.get("data").members().values()) {
      // Beside one of k-rail's files, any other YAML file may be one too.
      if (holdsFile(manifest, text)
          || parseIgnoringErrors(text).stream().anyMatch(KrailDialect::isFile)) {
        Documents.embedded(text).forEach(document -> parts.addAll(readFile(document)));
      } else {
        text.warn("not used: this is neither k-rail's configuration nor a list of its exemptions");
      }
    }
    return parts;
  }

  private static boolean isFile(Value document) {
    return KrailConfiguration.isLikelyMatch(document) || ExemptionFile.recognizes(document);
  }

  private static boolean isValues(Value document) {
    return KrailConfiguration.isLikelyMatch(document.at("config"))
        || ExemptionFile.recognizes(document.at("exemptions"));
  }

  /** Stricter than {@link #isFile}, since a param may well list namespaces or users. */
  private static boolean holdsFile(Manifest configMap, Field text) {
    List<Value> documents = parseIgnoringErrors(text);
    if (documents.isEmpty()) {
      // One of k-rail's files that does not parse must be refused, and not ignored.
      return CHART_NAMES.contains(configMap.name())
          || DISTINCTIVE_KEYS.stream().anyMatch(word -> text.value().text().contains(word + ":"));
    }
    return documents.stream()
        .anyMatch(
            document ->
                KrailConfiguration.isCertainMatch(document)
                    || document.items().stream().anyMatch(KrailDialect::isSurelyAnExemption)
                    || (CHART_NAMES.contains(configMap.name()) && document instanceof ListValue)
                    || (configMap.name().contains("k-rail") && isFile(document)));
  }

  private static boolean isSurelyAnExemption(Value entry) {
    return entry instanceof MapValue map
        && (map.get("exempt_policies") != null
            || (map.get("resource_name") != null
                && map.get("username") != null
                && map.get("group") != null));
  }

  private static List<Value> parseIgnoringErrors(Field text) {
    return Documents.embedded(text.reportingTo(new Problems())).stream().map(Field::value).toList();
  }

  private static List<PolicyPart> readFile(Field document) {
    return document.value() instanceof ListValue
        ? ExemptionFile.read(document)
        : KrailConfiguration.read(document);
  }

  private static List<PolicyPart> readValues(Field values) {
    List<PolicyPart> parts = new ArrayList<>();
    Field config = values.get("config");
    if (config.present()) {
      parts.addAll(KrailConfiguration.read(config));
      for (Field section : List.of(config.get("policies"), values.get("exemptions"))) {
        if (!section.present()) {
          section.warn(
              "is missing, and the chart's default does not apply; see `helm get values --all`");
        }
      }
    }
    parts.addAll(ExemptionFile.read(values.get("exemptions")));
    return parts;
  }
}
