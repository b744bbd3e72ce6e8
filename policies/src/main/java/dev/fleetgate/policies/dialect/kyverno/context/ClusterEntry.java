package dev.fleetgate.policies.dialect.kyverno.context;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.dialect.kyverno.variable.ContextEntry;
import dev.fleetgate.policies.dialect.kyverno.variable.RuleVariables;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableException;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableQuery;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableReads;
import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A context entry that reads the cluster: {@code configMap}, {@code apiCall} or {@code
 * globalReference}.
 */
public final class ClusterEntry implements ContextEntry {
  /** Where an entry's data comes from. */
  interface Source {
    /** Throws {@link ContextException}, and what its templates throw. */
    Value read(RuleVariables variables);

    List<VariableTemplate> templates();

    Requirements requirements();

    default Source link(LinkContext context, Location entry) {
      return this;
    }
  }

  private final String name;
  private final Location location;

  /** Null if the entry has a mistake, so that its policy does not load. */
  private final @Nullable Source source;

  private final @Nullable VariableQuery query;
  private final @Nullable VariableTemplate fallback;

  private ClusterEntry(
      String name,
      Location location,
      @Nullable Source source,
      @Nullable VariableQuery query,
      @Nullable VariableTemplate fallback) {
    this.name = name;
    this.location = location;
    this.source = source;
    this.query = query;
    this.fallback = fallback;
  }

  /** Reports its mistakes. The namespace is empty for a ClusterPolicy. */
  public static ClusterEntry read(Field entry, String policyNamespace) {
    Field body;
    Source source;
    if (entry.get("configMap").present()) {
      body = entry.get("configMap").keys("name", "namespace");
      source = ConfigMapSource.read(body, policyNamespace);
    } else if (entry.get("apiCall").present()) {
      body =
          entry.get("apiCall").keys("urlPath", "method", "data", "service", "jmesPath", "default");
      ApiCall call = ApiCall.read(body, policyNamespace);
      source = call == null ? null : new CallSource(call);
    } else {
      body = entry.get("globalReference").required().keys("name", "jmesPath");
      source =
          new GlobalSource(
              VariableTemplate.compile(body.get("name").requiredString()), GlobalContext.EMPTY);
    }
    String jmesPath = entry.get("configMap").present() ? "" : body.get("jmesPath").string();
    Field fallback = entry.get("apiCall").get("default");
    ClusterEntry read =
        new ClusterEntry(
            entry.get("name").string(),
            body.location(),
            source,
            jmesPath.isEmpty() ? null : VariableQuery.compileTemplate(jmesPath),
            fallback.present() ? VariableTemplate.compile(fallback.value()) : null);
    read.templates().flatMap(template -> template.refusals().stream()).forEach(body::error);
    Stream.ofNullable(read.query).flatMap(each -> each.refusals().stream()).forEach(body::error);
    Stream.concat(
            read.templates().flatMap(template -> template.syntaxErrors().stream()),
            Stream.ofNullable(read.query).flatMap(each -> each.syntaxErrors().stream()))
        .forEach(body::warn);
    return read;
  }

  /** Finds the set's GlobalContextEntries, and warns of what a tenant can never read. */
  public ClusterEntry link(LinkContext context) {
    return new ClusterEntry(
        name, location, requireNonNull(source).link(context, location), query, fallback);
  }

  @Override
  public Value load(RuleVariables variables) {
    try {
      UnaryOperator<Value> search =
          query == null ? UnaryOperator.identity() : query.prepare(variables);
      Value otherwise = fallback == null ? null : fallback.substitute(variables);
      Value data;
      try {
        data = requireNonNull(source).read(variables);
      } catch (ContextException failure) {
        if (otherwise != null && failure.isAbsent()) {
          return otherwise;
        }
        throw new VariableException(String.valueOf(failure.getMessage()));
      }
      return search.apply(data);
    } catch (VariableException failure) {
      throw failure.after("failed to load context entry " + name + ": ");
    }
  }

  public Requirements requirements() {
    return source == null ? Requirements.NONE : source.requirements();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public VariableReads reads() {
    return templates()
        .map(VariableTemplate::reads)
        .reduce(query == null ? VariableReads.NONE : query.templateReads(), VariableReads::plus);
  }

  @Override
  public boolean readsCluster() {
    return true;
  }

  private Stream<VariableTemplate> templates() {
    return Stream.concat(
        source == null ? Stream.empty() : source.templates().stream(), Stream.ofNullable(fallback));
  }

  /**
   * @param namespace empty for none or all, and null if the policy computes it
   */
  private static void warnOfTenant(
      @Nullable String namespace, LinkContext context, Location entry) {
    List<NameGlob> tenant = context.tenant();
    if (namespace != null
        && !tenant.isEmpty()
        && (namespace.isEmpty() || !NameGlob.anyMatches(tenant, namespace))) {
      context
          .problems()
          .warn(entry, "this is outside the policy set's namespaces, so it is always unavailable");
    }
  }

  private record CallSource(ApiCall call) implements Source {
    @Override
    public Value read(RuleVariables variables) {
      Evaluation evaluation = variables.evaluation();
      return call.send(evaluation, evaluation.steps(), template -> template.substitute(variables));
    }

    @Override
    public List<VariableTemplate> templates() {
      return call.variables();
    }

    @Override
    public Requirements requirements() {
      return call.requirements();
    }

    @Override
    public Source link(LinkContext context, Location entry) {
      if (call.body() == null && call.path().resource() != null) {
        warnOfTenant(call.path().constantNamespace(), context, entry);
      }
      return this;
    }
  }

  private record ConfigMapSource(
      VariableTemplate namespace, VariableTemplate name, ClusterReader reader) implements Source {
    static ConfigMapSource read(Field reference, String policyNamespace) {
      VariableTemplate namespace = VariableTemplate.compile(reference.get("namespace").string());
      VariableTemplate name = VariableTemplate.compile(reference.get("name").requiredString());
      ClusterReader reader =
          new ClusterReader(
              policyNamespace, namespace.constant() == null || name.constant() == null);
      ConfigMapSource source = new ConfigMapSource(namespace, name, reader);
      String written = source.constantNamespace();
      if (written != null && !reader.mayRead(written)) {
        reference.get("namespace").error(reader.confinement());
      }
      return source;
    }

    private @Nullable String constantNamespace() {
      Value written = namespace.constant();
      return written == null ? null : orDefault(written);
    }

    private static String orDefault(Value namespace) {
      return string(namespace).isEmpty() ? "default" : namespace.text();
    }

    @Override
    public Value read(RuleVariables variables) {
      String within = orDefault(namespace.substitute(variables));
      Value stored =
          reader.get(
              variables.evaluation(),
              "v1",
              "configmaps",
              within,
              string(name.substitute(variables)));
      return MapValue.builder()
          .put("data", stored.at("data"))
          .put("metadata", stored.at("metadata"))
          .build();
    }

    @Override
    public List<VariableTemplate> templates() {
      return List.of(namespace, name);
    }

    @Override
    public Requirements requirements() {
      Value written = name.constant();
      return reader.requirementsOfGet(
          "v1", "configmaps", constantNamespace(), written == null ? null : written.text());
    }

    @Override
    public Source link(LinkContext context, Location entry) {
      warnOfTenant(constantNamespace(), context, entry);
      return this;
    }
  }

  /** Its name is that of a GlobalContextEntry, and after a dot that of a projection. */
  private record GlobalSource(VariableTemplate name, GlobalContext entries) implements Source {
    @Override
    public Value read(RuleVariables variables) {
      List<String> parts = parts(name.substitute(variables));
      Evaluation evaluation = variables.evaluation();
      if (!entries.has(parts.get(0))) {
        throw ContextException.invalid(
            "there is no GlobalContextEntry " + Excerpts.excerpt(parts.get(0)));
      }
      return entries.get(evaluation, evaluation.steps(), parts.get(0), parts.get(1));
    }

    private static List<String> parts(Value name) {
      return Splitter.on('.').limit(3).splitToList(string(name) + ".");
    }

    private @Nullable String constantEntry() {
      Value written = name.constant();
      return written == null ? null : parts(written).get(0);
    }

    @Override
    public List<VariableTemplate> templates() {
      return List.of(name);
    }

    @Override
    public Requirements requirements() {
      return entries.requirements(constantEntry());
    }

    @Override
    public Source link(LinkContext context, Location entry) {
      GlobalContext visible = GlobalContext.of(context);
      String wanted = constantEntry();
      if (wanted != null && !visible.has(wanted)) {
        context
            .problems()
            .warn(
                entry,
                "no policy set has the GlobalContextEntry \""
                    + wanted
                    + "\", so a rule that reads it fails");
      }
      return new GlobalSource(name, visible);
    }
  }

  private static String string(Value value) {
    if (!(value instanceof StringValue text)) {
      throw ContextException.invalid("a name must be a string");
    }
    return text.value();
  }
}
