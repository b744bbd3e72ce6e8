package dev.fleetgate.policies.dialect.kyverno.context;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.fleetgate.policies.language.jmespath.JmesPath;
import dev.fleetgate.policies.language.jmespath.JmesPathContext;
import dev.fleetgate.policies.language.jmespath.JmesPathException;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.source.Manifest;
import dev.fleetgate.policies.model.source.Refusal;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.spi.policy.PolicyPart;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** A GlobalContextEntry: objects of the calling cluster under a name, and projections of them. */
public final class GlobalContextEntry implements PolicyPart.Setting {
  private static final List<String> VERSIONS =
      List.of("kyverno.io/v2", "kyverno.io/v2beta1", "kyverno.io/v2alpha1");

  private final String name;
  private final BiFunction<FactReader, Steps, Value> source;
  private final Requirements requirements;
  private final Map<String, EntryProjection> projections;

  private GlobalContextEntry(
      String name,
      BiFunction<FactReader, Steps, Value> source,
      Requirements requirements,
      Map<String, EntryProjection> projections) {
    this.name = name;
    this.source = source;
    this.requirements = requirements;
    this.projections = projections;
  }

  /** None after reporting an error. */
  public static List<PolicyPart> compile(Manifest manifest) {
    manifest.root().get("apiVersion").oneOf(VERSIONS);
    Field spec =
        manifest.root().get("spec").required().keys("kubernetesResource", "apiCall", "projections");
    Field resource = spec.get("kubernetesResource");
    Field call = spec.get("apiCall");
    if (resource.present() == call.present()) {
      spec.error("needs either kubernetesResource or apiCall");
      return List.of();
    }
    if (call.get("service").present()) {
      call.get("service")
          .refuse(
              new Refusal(
                  manifest.toString(),
                  "",
                  "apiCall.service",
                  "Fleetgate calls no service outside the API server"));
      return List.of();
    }
    Map<String, EntryProjection> projections = projections(spec.get("projections"));
    return resource.present()
        ? List.of(ofResource(manifest.name(), resource, projections))
        : ofCall(manifest.name(), call, projections);
  }

  private static GlobalContextEntry ofResource(
      String name, Field field, Map<String, EntryProjection> projections) {
    field.keys("group", "version", "resource", "namespace");
    ApiResource at =
        new ApiResource(
            field.get("group").string(),
            field.get("version").requiredString(),
            field.get("resource").requiredString());
    String namespace = field.get("namespace").string();
    ClusterReader reader = new ClusterReader("", false);
    return new GlobalContextEntry(
        name,
        (facts, steps) ->
            reader.list(facts, at.apiVersion(), at.resource(), namespace, Map.of()).at("items"),
        reader.requirementsOfList(at.apiVersion(), at.resource(), namespace),
        projections);
  }

  /** The call is made when it is needed, so there is nothing to refresh or to retry. */
  private static List<PolicyPart> ofCall(
      String name, Field field, Map<String, EntryProjection> projections) {
    field.keys("urlPath", "method", "data", "service", "refreshInterval", "retryLimit");
    ApiCall call = ApiCall.read(field, "");
    if (call == null) {
      return List.of();
    }
    if (call.variables().stream().anyMatch(template -> template.constant() == null)) {
      field.error("cannot have variables, since it belongs to no request");
    }
    return List.of(
        new GlobalContextEntry(
            name,
            (facts, steps) ->
                call.send(facts, steps, template -> requireNonNull(template.constant())),
            call.requirements(),
            projections));
  }

  private static Map<String, EntryProjection> projections(Field list) {
    Map<String, EntryProjection> projections = new HashMap<>();
    for (Field item : list.list()) {
      Field source = item.keys("name", "jmesPath").get("jmesPath");
      try {
        JmesPath expression = JmesPath.compile(source.requiredString());
        expression.refusals().forEach(source::error);
        projections.put(item.get("name").requiredString(), new EntryProjection(expression));
      } catch (JmesPathException mistake) {
        source.error(String.valueOf(mistake.getMessage()));
      }
    }
    return Map.copyOf(projections);
  }

  String name() {
    return name;
  }

  Requirements requirements() {
    return requirements;
  }

  /** Throws {@link ContextException}. Without a projection's name, it gives all the data. */
  Value get(FactReader facts, Steps steps, String projection) {
    if (projection.isEmpty()) {
      return source.apply(facts, steps);
    }
    EntryProjection known = projections.get(projection);
    if (known == null) {
      throw ContextException.invalid("projection " + Excerpts.excerpt(projection) + " not found");
    }
    return known.of(source.apply(facts, steps), facts, steps);
  }

  private static final class EntryProjection {
    private static final int MAX_RESULTS = 64;

    private final JmesPath expression;

    /**
     * By the identity of a list, which a cache keeps until an object changes. A result may hold its
     * list, so the values are soft too.
     */
    private final Cache<Value, Value> results =
        CacheBuilder.newBuilder().weakKeys().softValues().maximumSize(MAX_RESULTS).build();

    EntryProjection(JmesPath expression) {
      this.expression = expression;
    }

    Value of(Value data, FactReader facts, Steps steps) {
      Value result = expression.readsClock() ? null : results.getIfPresent(data);
      if (result == null) {
        try {
          result = expression.search(data, new JmesPathContext(steps, facts));
        } catch (JmesPathException failure) {
          throw ContextException.invalid("failed to apply a projection: " + failure.getMessage());
        }
        results.put(data, result);
      }
      return result;
    }
  }
}
