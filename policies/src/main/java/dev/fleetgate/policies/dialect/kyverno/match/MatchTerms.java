package dev.fleetgate.policies.dialect.kyverno.match;

import static dev.fleetgate.policies.spi.export.CelSource.FALSE;
import static dev.fleetgate.policies.spi.export.CelSource.TRUE;
import static dev.fleetgate.policies.spi.export.CelSource.all;
import static dev.fleetgate.policies.spi.export.CelSource.any;
import static dev.fleetgate.policies.spi.export.CelSource.choose;
import static dev.fleetgate.policies.spi.export.CelSource.not;

import dev.fleetgate.policies.model.kubernetes.Operation;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.MatchRule;
import dev.fleetgate.policies.model.match.ResourceRule;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.export.CelSource;
import dev.fleetgate.policies.spi.export.NotExportableException;
import dev.fleetgate.policies.spi.export.RequestTerms;
import dev.fleetgate.policies.support.golang.Wildcard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Writes in CEL what this package asks of a request, for the native form of a policy. No term can
 * fail, and each is exact for the requests within the policy's rules.
 */
final class MatchTerms {
  private static final String SUBRESOURCE = "request.?subResource.orValue('')";
  private static final String NAME = "request.?name.orValue('')";
  private static final String OBJECT_NAME = RequestTerms.metadata(RequestTerms.LATEST, "name");
  private static final String ROLES =
      "it depends on the user's roles, which only the cluster's bindings tell";

  private final List<RequestKind> kinds = new ArrayList<>();
  private final String kind;
  private final boolean seesNamespaces;

  MatchTerms(List<MatchRule> rules) throws NotExportableException {
    Map<String, Value> owners = new TreeMap<>();
    for (MatchRule rule : rules) {
      for (String text : rule.resources()) {
        RequestKind.within(rule, text).forEach(kinds::add);
        ResourceRule.Path path = ResourceRule.Path.parse(text);
        if (!path.subResource().isEmpty()) {
          owners.put(path.resource(), new StringValue(ownerOf(rule, path)));
        }
      }
    }
    MapValue.Builder byResource = MapValue.builder();
    owners.forEach(byResource::put);
    this.kind =
        owners.isEmpty()
            ? RequestTerms.KIND
            : choose(
                SUBRESOURCE + " == ''",
                RequestTerms.KIND,
                CelSource.literal(byResource.build()) + "[?request.resource.resource].orValue('')");
    this.seesNamespaces =
        kinds.stream().anyMatch(each -> List.of("Namespace", MatchRule.ANY).contains(each.kind()));
  }

  /** A request for a subresource does not name the kind of the object that has it. */
  private static String ownerOf(MatchRule rule, ResourceRule.Path path)
      throws NotExportableException {
    List<String> owners =
        RequestKind.within(rule, path.toString()).map(RequestKind::kind).distinct().toList();
    if (owners.size() > 1
        || owners.contains(MatchRule.ANY)
        || path.resource().equals(MatchRule.ANY)) {
      throw new NotExportableException(
          "it matches " + path + ", for which the API server cannot tell the owner's kind");
    }
    return owners.get(0);
  }

  /** As {@link FilterGroup#matches}. */
  String matches(FilterGroup group) throws NotExportableException {
    List<String> terms = new ArrayList<>();
    for (ResourceFilter filter : group.filters()) {
      if (filter.user().needsBindings()) {
        throw new NotExportableException(ROLES);
      }
      UserFilter user = filter.user();
      terms.add(filter.ofException() ? TRUE : isOneOf(filter.operations()));
      terms.add(
          filter.kinds().isEmpty() ? TRUE : any(filter.kinds().stream().map(this::is).toList()));
      terms.add(matches(filter.object(), filter.ofException()));
      terms.add(user.isEmpty() ? TRUE : isUser(user.users(), user.groups()));
    }
    return all(terms);
  }

  /** True for any request if there is none. */
  static String isOneOf(Set<Operation> operations) {
    return operations.isEmpty() || operations.size() == Operation.values().length
        ? TRUE
        : "request.operation in "
            + CelSource.strings(operations.stream().sorted().map(Operation::name).toList());
  }

  private String is(KindSelector selector) {
    if (kinds.stream().noneMatch(selector::mayMatch)) {
      return FALSE;
    }
    return all(
        RequestTerms.matches(selector.group(), "request.resource.group"),
        RequestTerms.matches(selector.version(), "request.resource.version"),
        RequestTerms.matches(selector.kind(), kind),
        RequestTerms.matches(selector.subResource(), SUBRESOURCE));
  }

  private String matches(ObjectFilter filter, boolean ofException) {
    String name =
        choose(
            OBJECT_NAME + " != ''",
            OBJECT_NAME,
            RequestTerms.metadata(RequestTerms.LATEST, "generateName"));
    String namespace = ofNamespace(OBJECT_NAME, RequestTerms.NAMESPACE);
    WildcardSelector selector = filter.selector();
    WildcardSelector namespaces = filter.namespaceSelector();
    return all(
        filter.names().isEmpty() ? TRUE : RequestTerms.anyMatches(filter.names(), name),
        filter.namespaces().isEmpty()
            ? TRUE
            : RequestTerms.anyMatches(filter.namespaces(), namespace),
        hasAll(filter.annotations(), RequestTerms.LATEST + ".?metadata.?annotations.orValue({})"),
        selector == null ? TRUE : selects(selector, RequestTerms.LATEST),
        namespaces == null
            ? TRUE
            : ofNamespace(
                String.valueOf(ofException),
                choose(
                    RequestTerms.NAMESPACED,
                    selectsNamespace(namespaces),
                    String.valueOf(namespaces.matches(MapValue.EMPTY, KindSelector.FREE)))));
  }

  /** As {@link IgnoredResource#covers}. */
  String covers(IgnoredResource filter) {
    return all(
        is(filter.kind()),
        any(
            all(
                RequestTerms.matches(filter.namespace(), RequestTerms.NAMESPACE),
                RequestTerms.matches(filter.name(), NAME)),
            seesNamespaces
                ? all(RequestTerms.FOR_NAMESPACE, RequestTerms.matches(filter.namespace(), NAME))
                : FALSE));
  }

  /** As {@link ExcludedUsers#contain}. */
  static String excludes(ExcludedUsers users) throws NotExportableException {
    if (users.excluded().needBindings() || users.included().needBindings()) {
      throw new NotExportableException(ROLES);
    }
    return all(
        isUser(users.excluded().names(), users.excluded().groups()),
        not(isUser(users.included().names(), users.included().groups())));
  }

  /** True if {@link WebhookFilter#excludingKey} finds none. */
  String passes(WebhookFilter filter) throws NotExportableException {
    if (!filter.conditions().expressions().isEmpty()) {
      throw new NotExportableException("Kyverno's ConfigMap has matchConditions, which could fail");
    }
    LabelSelector namespaces = filter.namespaceSelector();
    return all(
        filter.objectSelector().isEmpty()
            ? TRUE
            : "[object, oldObject].exists(each, each != null && has(each.metadata) && "
                + RequestTerms.selects(filter.objectSelector(), "each")
                + ")",
        ofNamespace(
            RequestTerms.selects(namespaces, RequestTerms.LATEST),
            any(
                not(RequestTerms.NAMESPACED),
                selectsNamespace(new WildcardSelector(namespaces, List.of())))));
  }

  private String ofNamespace(String then, String otherwise) {
    return seesNamespaces ? choose(RequestTerms.FOR_NAMESPACE, then, otherwise) : otherwise;
  }

  /** A selector that asks only for the name needs no Namespace, so a mutator can have it too. */
  private static String selectsNamespace(WildcardSelector selector) {
    boolean byName =
        selector.wildcards().isEmpty()
            && selector.exact().requirements().stream()
                .allMatch(each -> each.key().equals(StoredObjects.NAME_LABEL));
    String named =
        "dyn({'metadata': {'labels': {%s: %s}}})"
            .formatted(CelSource.string(StoredObjects.NAME_LABEL), RequestTerms.NAMESPACE);
    return selects(selector, byName ? named : "dyn(namespaceObject)");
  }

  private static String selects(WildcardSelector selector, String object) {
    return all(
        RequestTerms.selects(selector.exact(), object),
        hasAll(selector.wildcards(), object + ".?metadata.?labels.orValue({})"));
  }

  private static String hasAll(List<WildcardPair> pairs, String map) {
    return all(
        pairs.stream()
            .map(
                pair ->
                    all(
                        RequestTerms.matches(pair.key(), "key"),
                        RequestTerms.matches(pair.value(), map + "[key]")))
            .map(test -> map + ".exists(key, " + test + ")")
            .toList());
  }

  private static String isUser(List<Wildcard> names, List<Wildcard> groups) {
    return any(
        RequestTerms.anyMatches(names, "request.userInfo.?username.orValue('')"),
        groups.isEmpty()
            ? FALSE
            : "request.userInfo.?groups.orValue([]).exists(group, "
                + RequestTerms.anyMatches(groups, "group")
                + ")");
  }
}
