package dev.fleetgate.policies.dialect.kyverno.context;

import static java.util.Objects.requireNonNull;

import dev.fleetgate.policies.dialect.kyverno.variable.VariableTemplate;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.kubernetes.KubernetesNames;
import dev.fleetgate.policies.model.value.Excerpts;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactReader;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An {@code apiCall}'s {@code urlPath}. What each segment means is settled at load, so a variable
 * gives a name or a namespace, and never another path. Its methods throw {@link ContextException}.
 *
 * @param apiVersion for a path without a resource, all that follows {@code /api} or {@code /apis}
 * @param root {@code /version}, {@code /api} or {@code /apis}
 * @param resource null for the version and for discovery
 * @param name null for a collection
 */
record ApiPath(
    String root,
    @Nullable UrlText apiVersion,
    @Nullable UrlText namespace,
    @Nullable UrlText resource,
    @Nullable UrlText name,
    String subResource,
    ListOptions options) {
  private static final Pattern VERSION = Pattern.compile("v\\d+((alpha|beta)\\d+)?");

  static ApiPath parse(String text) {
    List<UrlText> halves = UrlText.parse(text.strip()).split('?', 2);
    List<UrlText> segments =
        halves.get(0).split('/', Integer.MAX_VALUE).stream()
            .filter(segment -> !segment.is(""))
            .map(segment -> segment.decoded(false))
            .collect(Collectors.toCollection(ArrayList::new));
    for (UrlText segment : segments) {
      if (!KubernetesNames.isPathSegment(segment.outline())) {
        throw ContextException.invalid(
            "\"" + segment.outline() + "\" cannot be a segment of a path");
      }
    }
    String root = segments.isEmpty() ? "" : "/" + segments.remove(0).outline();
    if (!root.equals("/api")
        && !root.equals("/apis")
        && !(root.equals("/version") && segments.isEmpty())) {
      throw ContextException.invalid(
          "the path must be /version, or start with /api or /apis, and not with a variable");
    }
    UrlText apiVersion = segments.isEmpty() ? null : segments.remove(0);
    if (apiVersion != null
        && root.equals("/apis")
        && !segments.isEmpty()
        && !isWholeApiVersion(apiVersion, segments.get(0))) {
      apiVersion = apiVersion.slash(segments.remove(0));
    }
    ListOptions options = halves.size() == 2 ? ListOptions.parse(halves.get(1)) : ListOptions.NONE;
    return ofResource(root, apiVersion, segments, options);
  }

  /** One variable gives both group and version if what follows it is written, and is no version. */
  private static boolean isWholeApiVersion(UrlText first, UrlText next) {
    String following = next.constant();
    return first.constant() == null && following != null && !VERSION.matcher(following).matches();
  }

  private static ApiPath ofResource(
      String root, @Nullable UrlText apiVersion, List<UrlText> segments, ListOptions options) {
    boolean inNamespace =
        segments.size() > 2 && segments.get(0).is("namespaces") && !segments.get(2).is("status");
    List<UrlText> rest = segments.subList(inNamespace ? 2 : 0, segments.size());
    ApiPath path =
        new ApiPath(
            root,
            apiVersion,
            inNamespace ? segments.get(1) : null,
            rest.isEmpty() ? null : rest.get(0),
            rest.size() < 2 ? null : rest.get(1),
            rest.stream().skip(2).map(UrlText::outline).collect(Collectors.joining("/")),
            options);
    if (!Set.of("", "status").contains(path.subResource) && !path.isScale()) {
      throw ContextException.invalid(
          "of the subresources, only status and the scale of a built-in workload can be read");
    }
    return path;
  }

  private boolean isScale() {
    ApiResource at = constantResource();
    return subResource.equals("scale") && at != null && ScaleView.RESOURCES.contains(at.toString());
  }

  /** Null if it has none, or computes it. */
  @Nullable ApiResource constantResource() {
    String version = constant(apiVersion);
    String plural = constant(resource);
    return version == null || plural == null ? null : ApiResource.of(version, plural);
  }

  /** The namespace that it reads, or reads in. Empty for none, and null if it computes it. */
  @Nullable String constantNamespace() {
    boolean own = namespace == null && resource != null && resource.is("namespaces");
    UrlText text = own ? name : namespace;
    return text == null ? "" : text.constant();
  }

  boolean isAccessReview() {
    ApiResource wanted =
        namespace == null ? ClusterReader.ACCESS_REVIEWS : ClusterReader.LOCAL_ACCESS_REVIEWS;
    return name == null && wanted.equals(constantResource());
  }

  Value get(
      ClusterReader reader,
      FactReader facts,
      Steps steps,
      Function<VariableTemplate, Value> scope) {
    if (apiVersion == null) {
      return reader.document(facts, root);
    }
    String version = apiVersion.render(scope);
    if (resource == null) {
      if (!ClusterReader.isApiVersion(version) && !KubernetesNames.isDnsSubdomain(version)) {
        throw ContextException.absent("no API can be named " + Excerpts.excerpt(version));
      }
      return reader.document(facts, root + "/" + version);
    }
    if (version.contains("/") != root.equals("/apis")) {
      throw ContextException.absent(root + " has no " + Excerpts.excerpt(version));
    }
    String plural = resource.render(scope);
    String within = namespace(scope);
    if (name == null) {
      return options.narrow(
          reader.list(facts, version, plural, within, options.selector(scope)), scope, steps);
    }
    Value object = reader.get(facts, version, plural, within, name.render(scope));
    return subResource.equals("scale") ? ScaleView.of(object) : object;
  }

  /** Only for a path that {@link #isAccessReview}. */
  Value post(
      ClusterReader reader, FactReader facts, Function<VariableTemplate, Value> scope, Value body) {
    ApiResource reviews = requireNonNull(constantResource());
    return reader.post(facts, reviews.apiVersion(), reviews.resource(), namespace(scope), body);
  }

  /** An empty variable must not widen a read to every namespace. */
  private String namespace(Function<VariableTemplate, Value> scope) {
    String text = namespace == null ? "" : namespace.render(scope);
    if (namespace != null && text.isEmpty()) {
      throw ContextException.absent("the path's namespace is empty");
    }
    return text;
  }

  Requirements requirements(ClusterReader reader) {
    if (resource == null) {
      return Requirements.NONE;
    }
    String within = namespace == null ? "" : namespace.constant();
    return name == null
        ? reader.requirementsOfList(
            constant(apiVersion), constant(resource), within, options.constantSelector())
        : reader.requirementsOfGet(
            constant(apiVersion), constant(resource), within, name.constant());
  }

  List<VariableTemplate> variables() {
    return Stream.concat(
            Stream.of(apiVersion, namespace, resource, name)
                .filter(Objects::nonNull)
                .flatMap(text -> text.variables().stream()),
            options.variables())
        .toList();
  }

  private static @Nullable String constant(@Nullable UrlText text) {
    return text == null ? null : text.constant();
  }
}
