package dev.fleetgate.policies.spi.policy;

import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.match.NameGlob;
import dev.fleetgate.policies.model.value.FieldProjection;
import java.util.List;
import java.util.Optional;

/**
 * The objects that a policy can read from a cluster, as narrowly as can be told without a request.
 * Caches and RBAC are derived from it.
 *
 * @param namespace empty for any, or for a cluster-scoped type
 * @param name empty for any
 * @param fields those of the objects that it can read
 * @param tenant the namespaces that the reader is confined to; none for a fleet's policy
 * @param byProvider a fact's provider reads them for the policy, which never sees their content
 */
public record Read(
    ObjectType type,
    String namespace,
    String name,
    LabelSelector selector,
    FieldProjection fields,
    List<NameGlob> tenant,
    boolean byProvider) {
  /** By the policy itself. */
  public Read(
      ObjectType type,
      String namespace,
      String name,
      LabelSelector selector,
      FieldProjection fields,
      List<NameGlob> tenant) {
    this(type, namespace, name, selector, fields, tenant, false);
  }

  /** Of whole objects. */
  public Read(
      ObjectType type,
      String namespace,
      String name,
      LabelSelector selector,
      List<NameGlob> tenant) {
    this(type, namespace, name, selector, FieldProjection.WHOLE, tenant);
  }

  /** Of a Secret with a login or a key. An empty namespace or name stands for any. */
  public static Read ofProvidersSecret(String namespace, String name) {
    return new Read(
        ObjectType.SECRET,
        namespace,
        name,
        LabelSelector.EVERYTHING,
        FieldProjection.WHOLE,
        List.of(),
        true);
  }

  public static Read all(ObjectType type) {
    return all(type, FieldProjection.WHOLE);
  }

  public static Read all(ObjectType type, FieldProjection fields) {
    return new Read(type, "", "", LabelSelector.EVERYTHING, fields, List.of());
  }

  /** What must be cached for a policy that is confined to these namespaces, if there are any. */
  public Optional<Read> confinedTo(List<NameGlob> namespaces) {
    return namespaces.isEmpty() || namespace.isEmpty() || NameGlob.anyMatches(namespaces, namespace)
        ? Optional.of(new Read(type, namespace, name, selector, fields, namespaces))
        : Optional.empty();
  }
}
