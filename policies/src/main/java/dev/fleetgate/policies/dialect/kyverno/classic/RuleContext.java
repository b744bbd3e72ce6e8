package dev.fleetgate.policies.dialect.kyverno.classic;

import dev.fleetgate.policies.dialect.kyverno.context.ClusterEntry;
import dev.fleetgate.policies.dialect.kyverno.image.RegistryEntry;
import dev.fleetgate.policies.dialect.kyverno.variable.ContextEntry;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableEntry;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableQuery;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The {@code context} of a rule or of a {@code foreach}. */
record RuleContext(List<ContextEntry> entries) {
  private static final List<String> SOURCES =
      List.of("variable", "configMap", "apiCall", "globalReference", "imageRegistry");

  static RuleContext read(Field context, RuleSource source) {
    return new RuleContext(
        context.list().stream().flatMap(entry -> readEntry(entry, source).stream()).toList());
  }

  private static Optional<ContextEntry> readEntry(Field entry, RuleSource source) {
    entry.keys(Stream.concat(Stream.of("name"), SOURCES.stream()).toArray(String[]::new));
    String name = entry.get("name").requiredString();
    if (SOURCES.stream().filter(key -> entry.get(key).present()).count() != 1) {
      entry.error("needs exactly one of " + String.join(", ", SOURCES));
    } else if (entry.get("imageRegistry").present()) {
      return Optional.of(RegistryEntry.read(name, entry.get("imageRegistry"), source.namespace()));
    } else if (entry.get("apiCall").get("service").present()) {
      source.refuse(
          entry.get("apiCall").get("service"),
          "apiCall.service",
          "Fleetgate calls no service outside the cluster's API server");
    } else if (entry.get("variable").present()) {
      return Optional.of(readVariable(name, entry.get("variable"), source));
    } else {
      return Optional.of(ClusterEntry.read(entry, source.namespace()));
    }
    return Optional.empty();
  }

  private static ContextEntry readVariable(String name, Field variable, RuleSource source) {
    Field value = variable.keys("value", "jmesPath", "default").get("value");
    Field fallback = variable.get("default");
    Field path = variable.get("jmesPath");
    if (path.string().isEmpty() && !value.present()) {
      variable.error("needs a value or a jmesPath");
    }
    VariableEntry entry =
        VariableEntry.compile(
            name,
            value.present() ? value.value() : null,
            path.string(),
            fallback.present() ? fallback.value() : null);
    if (!path.string().isEmpty() && !path.string().contains("{{")) {
      VariableQuery query = VariableQuery.compile(path.string());
      query.refusals().forEach(reason -> source.refuse(path, "JMESPath", reason));
      query.syntaxErrors().forEach(path::error);
    }
    return entry;
  }

  RuleContext link(LinkContext context) {
    return new RuleContext(entries.stream().map(entry -> link(entry, context)).toList());
  }

  private static ContextEntry link(ContextEntry entry, LinkContext context) {
    if (entry instanceof RegistryEntry registry) {
      return registry.link(context);
    }
    return entry instanceof ClusterEntry cluster ? cluster.link(context) : entry;
  }

  /** Complete only once it is linked. */
  Requirements requirements() {
    Requirements all = Requirements.NONE;
    for (ContextEntry entry : entries) {
      if (entry instanceof ClusterEntry cluster) {
        all = all.and(cluster.requirements());
      } else if (entry instanceof RegistryEntry registry) {
        all = all.and(registry.requirements());
      }
    }
    return all;
  }

  VariableReads reads() {
    return entries.stream()
        .map(ContextEntry::reads)
        .reduce(VariableReads.NONE, VariableReads::plus);
  }
}
