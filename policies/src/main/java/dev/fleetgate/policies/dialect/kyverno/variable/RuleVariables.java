package dev.fleetgate.policies.dialect.kyverno.variable;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import dev.fleetgate.policies.language.jmespath.JmesPathContext;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ImageDefaults;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Overlays;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.support.budget.StepMeter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The scope in which a rule's expressions are evaluated. Each {@code with} method gives a new scope
 * and leaves this one as it is. For one evaluation, on one thread.
 */
public final class RuleVariables {
  private static final String SERVICE_ACCOUNT = "system:serviceaccount:";

  /** Loading an entry recurses into those that it names. */
  private static final int MAX_ENTRY_DEPTH = 32;

  private final Shared shared;
  private final MapValue root;
  private final List<Deferred> entries;

  private RuleVariables(Shared shared, MapValue root, List<Deferred> entries) {
    this.shared = shared;
    this.root = root;
    this.entries = entries;
  }

  /** The outermost scope. All scopes that are derived from it share one budget. */
  public static RuleVariables of(Evaluation evaluation, RequestRoles roles, ImageDefaults images) {
    JmesPathContext context = new JmesPathContext(evaluation.steps(), evaluation, images);
    MapValue root = evaluation.shared(Root.class, Root::of).forRequest(evaluation.request());
    return new RuleVariables(new Shared(evaluation, roles, context), root, List.of());
  }

  /** The variables that every rule starts with, until a mutation changes the request. */
  private record Root(AdmissionRequest request, MapValue variables) {
    static Root of(AdmissionRequest request) {
      return new Root(request, rootOf(request));
    }

    @SuppressWarnings("ReferenceEquality")
    MapValue forRequest(AdmissionRequest latest) {
      return latest == request ? variables : rootOf(latest);
    }
  }

  private static MapValue rootOf(AdmissionRequest request) {
    String user = request.username();
    List<String> account =
        user.startsWith(SERVICE_ACCOUNT)
            ? Splitter.on(':').limit(3).splitToList(user.substring(SERVICE_ACCOUNT.length()))
            : List.of();
    return MapValue.builder()
        .put("request", requestValue(request))
        .put("serviceAccountName", account.size() < 2 ? "" : account.get(1))
        .put("serviceAccountNamespace", account.size() < 2 ? "" : account.get(0))
        .build();
  }

  /** Kyverno's request always has these members, whether or not the review did. */
  private static MapValue requestValue(AdmissionRequest request) {
    MapValue raw = request.raw();
    raw = withMember(raw, "object", request.object());
    raw = withMember(raw, "oldObject", request.oldObject());
    raw = withMember(raw, "options", raw.at("options"));
    return raw.at("userInfo").isNull() ? raw.with("userInfo", MapValue.EMPTY) : raw;
  }

  @SuppressWarnings("ReferenceEquality")
  private static MapValue withMember(MapValue map, String key, Value value) {
    return map.get(key) == value ? map : map.with(key, value);
  }

  /** With another {@code request.object}. As in Kyverno, {@code images} stays as it was. */
  public RuleVariables withObject(Value object) {
    return withRoot(root.with("request", request(root).with("object", object)));
  }

  /** Inside a {@code foreach}; the outermost has the nesting 0. */
  public RuleVariables withElement(Value element, int index, int nesting) {
    shared.evaluation.steps().take(10);
    return withRoot(
        MapValue.builder()
            .putAll(root)
            .put("element", element)
            .put("element" + nesting, element)
            .put("elementIndex", index)
            .put("elementIndex" + nesting, index)
            .build());
  }

  /** With entries that are loaded once, when an expression first names them. */
  public RuleVariables withEntries(List<? extends ContextEntry> added) {
    if (added.isEmpty()) {
      return this;
    }
    shared.evaluation.steps().take(entries.size() + 2L * added.size());
    Deferred[] all = entries.toArray(new Deferred[entries.size() + added.size()]);
    for (int i = entries.size(); i < all.length; i++) {
      RuleVariables before = new RuleVariables(shared, root, Arrays.asList(all).subList(0, i));
      all[i] = new Deferred(added.get(i - entries.size()), before);
    }
    return new RuleVariables(shared, root, Arrays.asList(all));
  }

  /**
   * With fixed variables, which are merged over those of the same name. Each also stands in for an
   * entry that would read the cluster.
   */
  public RuleVariables withValues(MapValue values) {
    return values.size() == 0 ? this : withRoot(Overlays.mergeMaps(root, values));
  }

  /**
   * With the members of a document from outside, such as an attestation's predicate. They replace
   * no variable that is already there, and no context entry.
   */
  public RuleVariables withData(MapValue data) {
    MapValue added = data;
    for (Deferred deferred : entries) {
      added = added.without(deferred.entry.name());
    }
    return withRoot(MapValue.builder().putAll(added).putAll(root).build());
  }

  /** Has {@code images} found by these. Call it on the outermost scope, before any query. */
  public RuleVariables withExtractors(List<ImageExtractor> extractors) {
    shared.extractors = extractors;
    return this;
  }

  /** The object with each of its lists sorted that was itself given to {@code sort_by}. */
  public MapValue withSortedLists(MapValue object) {
    return (MapValue) shared.context.withSortedLists(object);
  }

  public Evaluation evaluation() {
    return shared.evaluation;
  }

  /** Pays from the evaluation's steps. */
  public StepMeter meter() {
    return shared.evaluation.steps()::take;
  }

  public JmesPathContext context() {
    return shared.context;
  }

  boolean isDelete() {
    return request(root).at("operation").text().equals("DELETE");
  }

  private RuleVariables withRoot(MapValue changed) {
    return new RuleVariables(shared, changed, entries);
  }

  private static MapValue request(MapValue scope) {
    return scope.at("request") instanceof MapValue request ? request : MapValue.EMPTY;
  }

  /**
   * Loads what the expression names, and evaluates it.
   *
   * @param access null if the policy's author wrote all of it
   */
  Value query(VariableExpression expression, @Nullable FactAccess access) {
    MapValue scope = root;
    if (expression.namesImages()) {
      MapValue images = shared.images();
      if (images.size() > 0) {
        scope =
            scope.with(
                "images",
                root.get("images") == null ? images : Overlays.merge(images, root.at("images")));
      }
    }
    for (Deferred deferred : entries) {
      shared.evaluation.steps().take(1 + expression.source().length() / 32);
      if (isWanted(deferred, expression, access)) {
        shared.evaluation.steps().take(scope.size());
        scope = scope.with(deferred.entry.name(), deferred.value());
      }
    }
    if (expression.readsRoles()) {
      scope = withRoles(scope, expression.reads(), access);
    }
    return expression.search(scope, shared.context);
  }

  private boolean isWanted(
      Deferred deferred, VariableExpression expression, @Nullable FactAccess access) {
    String name = deferred.entry.name();
    if (!VariableReads.mentions(expression.source(), name)
        || (deferred.entry.readsCluster() && root.get(name) != null)) {
      return false;
    }
    if (access == null || VariableReads.mentions(access.authored(), name) || !deferred.isFact()) {
      return true;
    } else if (expression.reads().selects(name)) {
      throw notAuthored("the context entry " + name);
    }
    return false;
  }

  private MapValue withRoles(MapValue scope, VariableReads reads, @Nullable FactAccess access) {
    if (access != null && !access.roles()) {
      if (reads.selects("request", "roles") || reads.selects("request", "clusterRoles")) {
        throw notAuthored("the user's roles");
      }
      return scope;
    }
    MapValue request = request(scope);
    request = withUnlessEmpty(request, "roles", shared.roles.roles(shared.evaluation));
    request =
        withUnlessEmpty(request, "clusterRoles", shared.roles.clusterRoles(shared.evaluation));
    return scope.with("request", request);
  }

  private MapValue withUnlessEmpty(MapValue request, String key, List<String> names) {
    shared.evaluation.steps().take(names.size());
    return names.isEmpty() ? request : request.with(key, ListValue.ofStrings(names));
  }

  private static VariableException notAuthored(String fact) {
    return VariableException.limit("an expression in substituted text may not read " + fact);
  }

  /** What all scopes of one evaluation have in common. */
  private static final class Shared {
    final Evaluation evaluation;
    final RequestRoles roles;
    final JmesPathContext context;
    int entryDepth;
    @Nullable List<ImageExtractor> extractors;
    private @Nullable MapValue images;

    Shared(Evaluation evaluation, RequestRoles roles, JmesPathContext context) {
      this.evaluation = evaluation;
      this.roles = roles;
      this.context = context;
    }

    MapValue images() {
      if (images == null) {
        Value object = evaluation.request().object();
        images =
            ImageExtractor.variable(
                requireNonNullElse(extractors, ImageExtractor.standard(object.at("kind").text())),
                object,
                context);
      }
      return images;
    }
  }

  /** An entry, with the scope in which it was declared. */
  private static final class Deferred {
    final ContextEntry entry;
    private final RuleVariables scope;
    private @Nullable Value value;
    private @Nullable VariableException failure;

    Deferred(ContextEntry entry, RuleVariables scope) {
      this.entry = entry;
      this.scope = scope;
    }

    Value value() {
      if (failure != null) {
        throw failure;
      } else if (value != null) {
        return value;
      }
      try {
        if (++scope.shared.entryDepth > MAX_ENTRY_DEPTH) {
          throw VariableException.limit(
              "more than " + MAX_ENTRY_DEPTH + " context entries wait for each other");
        }
        value = entry.load(scope);
        return value;
      } catch (VariableException failed) {
        failure = failed;
        throw failed;
      } finally {
        scope.shared.entryDepth--;
      }
    }

    /** Whether it is read from the cluster, or derived from something that is. */
    boolean isFact() {
      List<ContextEntry> earlier = scope.entries.stream().map(each -> each.entry).toList();
      scope.shared.evaluation.steps().take(10 + 10L * earlier.size() * earlier.size());
      VariableReads reads = entry.reads().through(earlier);
      return entry.readsCluster()
          || reads.roles()
          || earlier.stream().anyMatch(each -> each.readsCluster() && reads.names(each.name()));
    }
  }
}
