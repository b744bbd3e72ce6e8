package dev.fleetgate.policies.dialect.kyverno.context;

import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.source.Field;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call to the calling cluster's API server: a GET, or the POST of an access review.
 *
 * @param body null for a GET
 */
record ApiCall(ApiPath path, @Nullable VariableTemplate body, ClusterReader reader) {
  /** Null after reporting an error. */
  static @Nullable ApiCall read(Field call, String policyNamespace) {
    if (call.get("service").present()) {
      call.get("service").error("Fleetgate calls no service outside the API server");
      return null;
    }
    Field url = call.get("urlPath");
    String text = url.requiredString();
    boolean post = call.get("method").oneOf(List.of("GET", "POST")).equals("POST");
    if (text.isBlank()) {
      return null;
    }
    ApiPath path;
    try {
      path = ApiPath.parse(text);
    } catch (ContextException mistake) {
      url.error(String.valueOf(mistake.getMessage()));
      return null;
    }
    ClusterReader reader = new ClusterReader(policyNamespace, !path.variables().isEmpty());
    String namespace = path.constantNamespace();
    if (post && !path.isAccessReview()) {
      url.error(
          "only a SubjectAccessReview or a LocalSubjectAccessReview of authorization.k8s.io/v1 can be posted");
    } else if (!post
        && path.resource() != null
        && namespace != null
        && !reader.mayRead(namespace)) {
      url.error(reader.confinement());
    }
    return new ApiCall(
        path, post ? VariableTemplate.compile(body(call.get("data"))) : null, reader);
  }

  private static MapValue body(Field data) {
    MapValue.Builder body = MapValue.builder();
    for (Field item : data.list()) {
      body.put(item.keys("key", "value").get("key").requiredString(), item.get("value").value());
    }
    return body.build();
  }

  /** Throws {@link ContextException}. */
  Value send(FactReader facts, Steps steps, Function<VariableTemplate, Value> scope) {
    return body == null
        ? path.get(reader, facts, steps, scope)
        : path.post(reader, facts, scope, scope.apply(body));
  }

  Requirements requirements() {
    return body == null ? path.requirements(reader) : ClusterReader.POST;
  }

  List<VariableTemplate> variables() {
    return Stream.concat(path.variables().stream(), Stream.ofNullable(body)).toList();
  }
}
