package dev.fleetgate.policies.dialect.kyverno.cel;

import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.policies.dialect.kyverno.context.ClusterReader;
import dev.fleetgate.policies.dialect.kyverno.context.GlobalContext;
import dev.fleetgate.policies.dialect.kyverno.image.ImageReader;
import dev.fleetgate.policies.dialect.kyverno.image.RegistryCredentials;
import dev.fleetgate.policies.language.cel.CallSite;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.BuiltInPlurals;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.Requirements;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One policy's calls of the {@link ClusterLibrary}, from which its requirements are derived.
 *
 * @param namespace the policy's; empty if it is cluster-wide
 */
record ClusterCalls(List<CallSite> calls, String namespace) {
  private static final Set<String> ACCESS_REVIEWS =
      Set.of(
          "authorization.k8s.io/v1/subjectaccessreviews",
          "authorization.k8s.io/v1/localsubjectaccessreviews");

  /** Whether it may post anything but a SubjectAccessReview. */
  boolean mayCreateObjects() {
    return calls.stream()
        .filter(call -> call.function().equals(ClusterLibrary.POST))
        .anyMatch(call -> !ACCESS_REVIEWS.contains(call.text(0) + "/" + call.text(1)));
  }

  /** Null if it reads no image, so that it does not depend on what other policies name. */
  @Nullable ImageReader imageReader(LinkContext context) {
    return calls.stream().anyMatch(call -> call.function().equals(RegistryLibrary.METADATA))
        ? RegistryCredentials.NONE.link(context).forComputedNames()
        : null;
  }

  Requirements requirements(GlobalContext globalContext) {
    Requirements all = Requirements.NONE;
    for (CallSite call : Set.copyOf(calls)) {
      all =
          all.and(
              switch (call.function()) {
                case ClusterLibrary.GET, ClusterLibrary.LIST -> ofRead(call);
                case ClusterLibrary.POST -> ClusterReader.POST;
                case ClusterLibrary.GLOBAL -> globalContext.requirements(call.text(0));
                default -> Requirements.NONE;
              });
    }
    return all;
  }

  private Requirements ofRead(CallSite call) {
    CallSite gvr = call.arguments().get(0).call();
    if (gvr == null) {
      // A first argument that is computed could be a GVR, so the others cannot be told apart.
      return call.text(0) == null
          ? ofRead(call, null, null, -1)
          : ofRead(call, call.text(0), call.text(1), 2);
    }
    String apiVersion = gvr.text(0);
    String kind = gvr.text(1);
    if (!gvr.function().equals(ClusterLibrary.TO_GVR) || apiVersion == null || kind == null) {
      return ofRead(call, null, null, -1);
    }
    ObjectType type = new ObjectType(apiVersion, kind);
    Optional<String> plural = BuiltInPlurals.of(type.group(), kind);
    if (plural.isPresent()) {
      return ofRead(call, apiVersion, plural.get(), 1);
    }
    String within = requireNonNullElse(namespaceAt(call, 1), "");
    return Requirements.reading(
        Set.of(new Read(type, within, "", LabelSelector.EVERYTHING, List.of())));
  }

  /** {@code next} is the position of the argument after the resource; negative if it is unknown. */
  private Requirements ofRead(
      CallSite call, @Nullable String apiVersion, @Nullable String resource, int next) {
    ClusterReader reader = new ClusterReader(namespace);
    String within = namespaceAt(call, next);
    return call.function().equals(ClusterLibrary.GET)
        ? reader.requirementsOfGet(
            apiVersion, resource, within, call.text(call.arguments().size() - 1))
        : reader.requirementsOfList(apiVersion, resource, within);
  }

  private @Nullable String namespaceAt(CallSite call, int position) {
    if (!namespace.isEmpty()) {
      return namespace;
    }
    return position < 0 ? null : call.text(position);
  }
}
