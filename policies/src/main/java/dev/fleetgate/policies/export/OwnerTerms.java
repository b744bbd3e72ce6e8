package dev.fleetgate.policies.export;

import static dev.fleetgate.policies.spi.export.CelSource.all;
import static dev.fleetgate.policies.spi.export.CelSource.any;

import com.google.common.collect.Lists;
import dev.fleetgate.policies.engine.ScopedPolicy;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.spi.exemption.ExemptionScope;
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
 */
final class OwnerTerms {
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

  private final Policy policy;

  /** Those with the same controller users share an expression. */
  private final Map<List<String>, List<ScopedPolicy.ScopedExemption>> byUsers;

  OwnerTerms(Policy policy, List<ScopedPolicy.ScopedExemption> exemptions) {
    this.policy = policy;
    Map<Set<WorkloadKind>, Boolean> matters = new HashMap<>();
    this.byUsers =
        exemptions.stream()
            .filter(
                each ->
                    matters.computeIfAbsent(
                        workloads(each).kinds(), unused -> workloads(each).matterTo(policy)))
            .collect(
                Collectors.groupingBy(
                    each -> workloads(each).controllerUsers(),
                    LinkedHashMap::new,
                    Collectors.toList()));
  }

  /** Filters that hold for a request which no exemption covers through a workload. */
  List<NamedExpression> filters() {
    return List.of(
        new NamedExpression("not-of-exempt-workload", CelSource.not(skipped(false))),
        new NamedExpression("not-of-exempt-workload-by-label", CelSource.not(skipped(true))));
  }

  private String skipped(boolean byLabel) {
    List<String> terms = new ArrayList<>();
    byUsers.forEach(
        (users, exemptions) ->
            terms.add(
                claimed(
                    users,
                    exemptions.stream()
                        .filter(
                            each ->
                                each.exemption().scope().namespaceSelector().isEmpty() != byLabel)
                        .toList(),
                    false)));
    return any(terms);
  }

  /**
   * A webhook's match condition for the skipped requests that only the gateway can decide. It sees
   * no Namespace, so it holds whatever the namespace's labels are.
   */
  String undecided() {
    List<String> terms = new ArrayList<>();
    byUsers.forEach((users, exemptions) -> terms.add(claimed(users, exemptions, true)));
    return any(terms);
  }

  private String claimed(
      List<String> users, List<ScopedPolicy.ScopedExemption> exemptions, boolean onlyUndecided) {
    if (exemptions.isEmpty()) {
      return CelSource.FALSE;
    }
    String anyController =
        USER
            + " in "
            + CelSource.strings(
                Lists.asList(Workloads.CONTROLLER_MANAGER, users.toArray(String[]::new)));
    return any(
        all(
            byOwner(anyController, exemptions, onlyUndecided),
            onlyUndecided ? CelSource.not(RELEASES) : CelSource.TRUE),
        byVolumeName(anyController, exemptions, onlyUndecided));
  }

  private static String byOwner(
      String anyController, List<ScopedPolicy.ScopedExemption> exemptions, boolean onlyUndecided) {
    List<String> named = new ArrayList<>();
    for (ScopedPolicy.ScopedExemption each : exemptions) {
      Set<WorkloadKind> kinds = workloads(each).kinds();
      named.add(
          all(
              reaches(each, onlyUndecided),
              kinds.size() == WorkloadKind.values().length
                  ? CelSource.TRUE
                  : "claim[0] in "
                      + CelSource.strings(kinds.stream().map(kind -> kind.type().kind()).toList()),
              ExemptionTerms.matches(workloads(each).names(), "claim[1]")));
    }
    String eligible =
        CelSource.choose(
            CREATES,
            any(anyController, USER + " == " + MAKERS + "[" + LINK + "]"),
            any(TYPE + " != '/Pod'", KEEPS_SPEC, "oldObject.?spec.?schedulingGates.hasValue()"));
    // A controller's own reference needs no proof.
    String own = "[[owner[1], owner[2]]]";
    String claims = (onlyUndecided ? CelSource.choose(CREATES, "[]", own) : own) + " + " + PARENT;
    return all(
        TYPE + " in " + OWNED_TYPES,
        "%s.exists(owner, %s in %s && %s && (%s).exists(claim, %s))"
            .formatted(OWNERS, LINK, MAKERS, eligible, claims, any(named)));
  }

  private String byVolumeName(
      String anyController, List<ScopedPolicy.ScopedExemption> exemptions, boolean onlyUndecided) {
    if (!Workloads.matches(policy, WorkloadKind.VOLUME_CLAIM)) {
      return CelSource.FALSE;
    }
    List<String> named =
        exemptions.stream()
            .filter(each -> workloads(each).kinds().contains(WorkloadKind.STATEFUL_SET))
            .map(
                each ->
                    all(
                        reaches(each, onlyUndecided),
                        ExemptionTerms.matches(workloads(each).names(), "claim")))
            .toList();
    if (named.isEmpty()) {
      return CelSource.FALSE;
    }
    String name = "string(" + RequestTerms.metadata(SUBJECT, "name") + ")";
    // Any text between a hyphen and the ordinal may be the StatefulSet's name.
    String claims =
        """
        [%1$s.substring(0, %1$s.lastIndexOf('-'))].exists(stem, size(stem.split('-')) > %2$s \
        || %3$s.exists(parts, [stem.split('-', parts)].exists(split, size(split) == parts \
        && [split[parts - 1]].exists(claim, %4$s))))"""
            .formatted(name, MAX_WORDS, WORD_COUNTS, any(named));
    return all(
        TYPE + " == '" + typeOf(WorkloadKind.VOLUME_CLAIM) + "'",
        any(
            CelSource.not(CREATES),
            anyController,
            USER + " == " + CelSource.string(WorkloadKind.STATEFUL_SET.user())),
        name + ".matches('-.*-[0-9]+$')",
        claims);
  }

  private static String reaches(ScopedPolicy.ScopedExemption each, boolean withoutLabels) {
    ExemptionScope scope = each.exemption().scope();
    return all(
        RequestTerms.inside(each.scope().namespaces()),
        ExemptionTerms.matches(scope.namespaces(), RequestTerms.NAMESPACE),
        ExemptionTerms.matches(scope.users(), USER),
        ExemptionTerms.hasGroup(scope),
        withoutLabels ? CelSource.TRUE : ExemptionTerms.selectsNamespace(scope));
  }

  private static Workloads workloads(ScopedPolicy.ScopedExemption each) {
    return each.exemption().scope().workloads();
  }

  private static String typeOf(ObjectType type) {
    return type.group() + "/" + type.kind();
  }
}
