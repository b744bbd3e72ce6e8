package dev.fleetgate.policies.dialect.kyverno.image;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.dialect.kyverno.variable.ContextEntry;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableQuery;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import org.jspecify.annotations.Nullable;

/**
 * A context entry of the kind {@code imageRegistry}.
 *
 * @param reader null until it is linked
 */
public record RegistryEntry(
    String name,
    VariableTemplate reference,
    @Nullable VariableQuery query,
    RegistryCredentials credentials,
    @Nullable ImageReader reader)
    implements ContextEntry {
  /** Reports its mistakes. The namespace is empty for a ClusterPolicy. */
  public static RegistryEntry read(String name, Field body, String policyNamespace) {
    Field path = body.keys("reference", "jmesPath", "imageRegistryCredentials").get("jmesPath");
    VariableQuery query =
        path.string().isEmpty() ? null : VariableQuery.compileTemplate(path.string());
    if (query != null) {
      query.refusals().forEach(path::error);
      query.syntaxErrors().forEach(path::warn);
    }
    return new RegistryEntry(
        name,
        VariableTemplate.compile(body.get("reference").requiredString()),
        query,
        RegistryCredentials.read(body.get("imageRegistryCredentials"), policyNamespace),
        null);
  }

  public RegistryEntry link(LinkContext context) {
    ImageReader linked = credentials.link(context);
    return new RegistryEntry(
        name,
        reference,
        query,
        credentials,
        reference.constant() == null ? linked.forComputedNames() : linked);
  }

  /** Complete only once it is linked. */
  public Requirements requirements() {
    return reader == null ? Requirements.NONE : reader.requirements();
  }

  @Override
  public Value load(RuleVariables variables) {
    try {
      if (!(reference.substitute(variables) instanceof StringValue image)) {
        throw new VariableException("image reference must be a string");
      }
      Value data = read(image.value(), variables).asContextEntry();
      return query == null ? data : query.applyTo(data, variables);
    } catch (VariableException failure) {
      throw failure.after("failed to load context entry " + name + ": ");
    }
  }

  private ImageData read(String image, RuleVariables variables) {
    try {
      return ImageData.read(image, requireNonNull(reader), variables.evaluation());
    } catch (ImageException absent) {
      throw new VariableException(
          "failed to fetch image descriptor: %s, error: %s"
              .formatted(Excerpts.shorten(image), absent.getMessage()));
    }
  }

  @Override
  public VariableReads reads() {
    return query == null ? reference.reads() : reference.reads().plus(query.templateReads());
  }

  @Override
  public boolean readsCluster() {
    return true;
  }
}
