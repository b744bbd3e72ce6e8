package dev.fleetgate.policies.export;

import static dev.fleetgate.policies.spi.export.CelSource.all;
import static dev.fleetgate.policies.spi.export.CelSource.any;

import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.spi.exemption.ExemptionScope;
import dev.fleetgate.policies.spi.exemption.ObjectName;
import dev.fleetgate.policies.spi.exemption.WorkloadKind;
import dev.fleetgate.policies.spi.exemption.Workloads;
import dev.fleetgate.policies.spi.export.CelSource;
import dev.fleetgate.policies.spi.export.NamedExpression;
import dev.fleetgate.policies.spi.export.RequestTerms;
import dev.fleetgate.policies.spi.policy.Policy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes in CEL which requests an exemption may cover because their objects come from its workload,
 * as {@link Workloads} matches them. The API server cannot read owners, so a native policy skips
 * all of those requests, and the ones that take an owner to decide fail closed at the webhook.
 *
 * @param exemptions those that name a workload whose objects the policy matches
 * @param volumes the policy matches PersistentVolumeClaims
 */
public record OwnerTerms(List<ScopedPolicy.ScopedExemption> exemptions, boolean volumes) {
  private static final String CREATES = "request.operation == 'CREATE'";
  private static final String DELETES = "request.operation == 'DELETE'";
  private static final String USER = "request.userInfo.?username.orValue('')";
  private static final String TYPE = "(request.kind.group + '/' + request.kind.kind)";
  private static final String SUBJECT = "(" + CREATES + " ? object : oldObject)";
  private static final String KEEPS_SPEC = "(" + DELETES + " || object.?spec == oldObject.?spec)";

  /** {@code ObjectChange.RELEASE}. */
  private static final String RELEASES =
      """
      (!(%s) && %s && (oldObject.?metadata.?deletionTimestamp.orValue('') != '' || (!(%s) \
      && object.?metadata.?labels == oldObject.?metadata.?labels \
      && object.?metadata.?annotations == oldObject.?metadata.?annotations \
      && [[object, oldObject].map(each, each.?metadata.?finalizers.orValue([]).map(item, dyn(item)) \
      + each.?metadata.?ownerReferences.orValue([]).map(item, dyn(item)))].exists(holds, \
      holds[0].all(item, item in holds[1]) && holds[1].exists(item, !(item in holds[0]))))))"""
          .formatted(CREATES, KEEPS_SPEC, DELETES);

  /** The object's controller; for a Pod that is being released, also the Job in its label. */
  private static final String OWNERS =
      """
      (%1$s.?metadata.?ownerReferences.orValue([]).filter(owner, owner.?controller.orValue(false) == true)\
      .map(owner, ['apiVersion', 'kind', 'name'].map(key, string(owner[?key].orValue('')))) \
      + (%2$s in %1$s.?metadata.?labels.orValue({}) && %3$s \
      ? [['batch/v1', 'Job', string(%1$s.metadata.labels[%2$s])]] : []))"""
          .formatted(SUBJECT, CelSource.string(Workloads.JOB_LABEL), RELEASES);

  /** For each type of object and of owner, the user of the owner's controller. */
  private static final String MAKERS =
      Stream.of(WorkloadKind.values())
          .flatMap(
              kind ->
                  kind.ownedTypes().stream()
                      .map(
                          type ->
                              "'%s %s': '%s'".formatted(typeOf(type), kind.type(), kind.user())))
          .collect(Collectors.joining(", ", "{", "}"));

  private static final String LINK = "(" + TYPE + " + ' ' + owner[0] + ' ' + owner[1])";

  private static final String OWN = "[[owner[1], owner[2]]]";

  /** The kind and name of the workload after which the owner is named. */
  private static final String PARENT =
      """
      (owner[1] in ['ReplicaSet', 'Job'] && owner[2].lastIndexOf('-') > 0 \
      ? [[owner[1] == 'Job' ? 'CronJob' : 'Deployment', owner[2].substring(0, owner[2].lastIndexOf('-'))]] : [])""";

  private static final String OWNED_TYPES =
      CelSource.strings(
          Stream.of(WorkloadKind.values())
              .flatMap(kind -> kind.ownedTypes().stream())
              .map(OwnerTerms::typeOf)
              .distinct()
              .toList());

  /** CEL cannot count up, so a volume with more words in its name is left to the gateway. */
  private static final int MAX_WORDS = 16;

  private static final List<Integer> WORD_COUNTS =
      IntStream.rangeClosed(2, MAX_WORDS).boxed().toList();

  /** All tenants share the webhook's condition, and none may make it too long for the others. */
  private static final int MAX_TENANT_LENGTH = 500;

  static OwnerTerms of(Policy policy, List<ScopedPolicy.ScopedExemption> active) {
    Map<Set<WorkloadKind>, Boolean> matters = new HashMap<>();
    return new OwnerTerms(
        active.stream()
            .filter(
                each ->
                    matters.computeIfAbsent(
                        workloads(each).kinds(), unused -> workloads(each).matterTo(policy)))
            .toList(),
        Workloads.matches(policy, WorkloadKind.VOLUME_CLAIM));
  }

  /** Filters that hold for a request which no exemption covers through a workload. */
  List<NamedExpression> filters() {
    return List.of(
        new NamedExpression("not-of-exempt-workload", CelSource.not(skipped(false))),
        new NamedExpression("not-of-exempt-workload-by-label", CelSource.not(skipped(true))));
  }

  /** Exemptions with the same controller users share an expression. */
  private String skipped(boolean byLabel) {
    List<String> terms = new ArrayList<>();
    exemptions.stream()
        .filter(each -> each.exemption().scope().namespaceSelector().isEmpty() != byLabel)
        .collect(
            Collectors.groupingBy(
                each -> workloads(each).controllerUsers(), LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (users, group) -> {
              String named =
                  any(
                      group.stream()
                          .map(
                              each ->
                                  all(
                                      names(each),
                                      ExemptionTerms.selectsNamespace(each.exemption().scope())))
                          .toList());
              terms.add(byOwner(sentBy(users), OWN, named));
              if (volumes && namesStatefulSet(group)) {
                terms.add(byVolumeName(sentBy(users), named));
              }
            });
    return any(terms);
  }

  /**
   * A webhook's match condition for the requests that these native policies skip, and that only the
   * gateway can decide. It may hold for a few more, since it sees no Namespace and must be short.
   */
  public static String undecided(List<OwnerTerms> policies) {
    List<ScopedPolicy.ScopedExemption> all = new ArrayList<>();
    Set<ScopedPolicy.ScopedExemption> seen = Sets.newIdentityHashSet();
    policies.forEach(each -> each.exemptions.stream().filter(seen::add).forEach(all::add));
    if (all.isEmpty()) {
      return CelSource.FALSE;
    }
    List<String> bySet = new ArrayList<>();
    Multimaps.index(all, each -> each.scope().namespaces())
        .asMap()
        .forEach(
            (tenant, group) -> {
              String exact = any(group.stream().map(OwnerTerms::namesOnlyOwner).toList());
              boolean fits = tenant.isEmpty() || exact.length() <= MAX_TENANT_LENGTH;
              bySet.add(fits ? exact : RequestTerms.inside(tenant));
            });
    boolean usualUsers = all.stream().allMatch(each -> workloads(each).controllerUsers().isEmpty());
    String sender = usualUsers ? sentBy(List.of()) : CelSource.TRUE;
    boolean volumes =
        policies.stream().anyMatch(each -> each.volumes && namesStatefulSet(each.exemptions));
    // The reference in a controller's own creation needs no proof.
    String undecided =
        any(
            all(
                byOwner(sender, CelSource.choose(CREATES, "[]", OWN), any(bySet)),
                CelSource.not(RELEASES)),
            volumes ? byVolumeName(sender, any(bySet)) : CelSource.FALSE);
    return all.stream().anyMatch(OwnerTerms::hasNameGlob)
        ? ExemptionTerms.withObjectName(ObjectName.OWN.expression(), undecided)
        : undecided;
  }

  /** A glob such as {@code web*} also matches the Pod itself, which then needs no owner. */
  private static String namesOnlyOwner(ScopedPolicy.ScopedExemption each) {
    return hasNameGlob(each)
        ? all(names(each), CelSource.not(ExemptionTerms.namesObject(each.exemption().scope())))
        : names(each);
  }

  private static boolean hasNameGlob(ScopedPolicy.ScopedExemption each) {
    return workloads(each).names().literals().isEmpty();
  }

  private static String sentBy(List<String> users) {
    return USER
        + " in "
        + CelSource.strings(
            Lists.asList(Workloads.CONTROLLER_MANAGER, users.toArray(String[]::new)));
  }

  /** {@code named} is a condition on {@code claim}, which is a workload's kind and name. */
  private static String byOwner(String anyController, String ownClaims, String named) {
    String eligible =
        CelSource.choose(
            CREATES,
            any(anyController, USER + " == " + MAKERS + "[" + LINK + "]"),
            any(TYPE + " != '/Pod'", KEEPS_SPEC, "oldObject.?spec.?schedulingGates.hasValue()"));
    return all(
        TYPE + " in " + OWNED_TYPES,
        "%s.exists(owner, %s in %s && %s && (%s + %s).exists(claim, %s))"
            .formatted(OWNERS, LINK, MAKERS, eligible, ownClaims, PARENT, named));
  }

  private static String byVolumeName(String anyController, String named) {
    String name = "string(" + RequestTerms.metadata(SUBJECT, "name") + ")";
    // Any text between a hyphen and the ordinal may be the StatefulSet's name.
    String claims =
        """
        [%1$s.substring(0, %1$s.lastIndexOf('-'))].exists(stem, size(stem.split('-')) > %2$s \
        || %3$s.exists(parts, [stem.split('-', parts)].exists(split, size(split) == parts \
        && [['StatefulSet', split[parts - 1]]].exists(claim, %4$s))))"""
            .formatted(name, MAX_WORDS, WORD_COUNTS, named);
    return all(
        TYPE + " == '" + typeOf(WorkloadKind.VOLUME_CLAIM) + "'",
        any(
            CelSource.not(CREATES),
            anyController,
            USER + " == " + CelSource.string(WorkloadKind.STATEFUL_SET.user())),
        name + ".matches('-.*-[0-9]+$')",
        claims);
  }

  /** Whether the exemption is for the request and for {@code claim}, namespace labels aside. */
  private static String names(ScopedPolicy.ScopedExemption each) {
    ExemptionScope scope = each.exemption().scope();
    List<String> kinds =
        scope.workloads().kinds().stream().map(kind -> kind.type().kind()).toList();
    return all(
        RequestTerms.inside(each.scope().namespaces()),
        ExemptionTerms.matches(scope.namespaces(), RequestTerms.NAMESPACE),
        ExemptionTerms.matches(scope.users(), USER),
        kinds.size() == WorkloadKind.values().length
            ? CelSource.TRUE
            : "claim[0] in " + CelSource.strings(kinds),
        ExemptionTerms.matches(scope.names(), "claim[1]"),
        ExemptionTerms.hasGroup(scope));
  }

  private static boolean namesStatefulSet(List<ScopedPolicy.ScopedExemption> exemptions) {
    return exemptions.stream()
        .anyMatch(each -> workloads(each).kinds().contains(WorkloadKind.STATEFUL_SET));
  }

  private static Workloads workloads(ScopedPolicy.ScopedExemption each) {
    return each.exemption().scope().workloads();
  }

  private static String typeOf(ObjectType type) {
    return type.group() + "/" + type.kind();
  }
}
