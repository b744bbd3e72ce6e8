package dev.fleetgate.policies.dialect.kyverno.context;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableSetMultimap;
import dev.fleetgate.policies.dialect.kyverno.variable.RequestRoles;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.match.LabelSelector;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.value.FieldProjection;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.fact.FactKey;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.Read;
import dev.fleetgate.policies.spi.policy.Requirements;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The roles that the cluster's bindings give a request's user. As in Kyverno, a RoleBinding to a
 * ClusterRole counts as that cluster role everywhere.
 */
public final class UserRoles {
  private static final String RBAC = "rbac.authorization.k8s.io/v1";
  private static final ObjectType ROLE_BINDING = new ObjectType(RBAC, "RoleBinding");
  private static final ObjectType CLUSTER_ROLE_BINDING = new ObjectType(RBAC, "ClusterRoleBinding");
  private static final int STEPS_PER_SUBJECT = 10;

  private static final FieldProjection FIELDS =
      new FieldProjection(
          List.of(
              List.of("roleRef", FieldProjection.REST), List.of("subjects", FieldProjection.REST)));

  /** For {@link #roles(Evaluation)} and {@link #clusterRoles}. */
  public static final Requirements REQUIREMENTS =
      Requirements.reading(
          Set.of(Read.all(ROLE_BINDING, FIELDS), Read.all(CLUSTER_ROLE_BINDING, FIELDS)));

  /** For {@code request.roles} and {@code request.clusterRoles}. */
  public static final RequestRoles SOURCE =
      new RequestRoles() {
        @Override
        public List<String> roles(Evaluation evaluation) {
          return UserRoles.roles(evaluation);
        }

        @Override
        public List<String> clusterRoles(Evaluation evaluation) {
          return UserRoles.clusterRoles(evaluation);
        }
      };

  /** By identity: a cache gives the same list for as long as no binding changes. */
  private static final Cache<Value, ImmutableSetMultimap<Subject, Role>> INDEXES =
      CacheBuilder.newBuilder().weakKeys().build();

  private record Subject(boolean group, String name) {}

  private record Role(boolean cluster, String name) {}

  private UserRoles() {}

  /** Sorted, each as {@code namespace:name}. */
  public static List<String> roles(Evaluation evaluation) {
    return rolesIn("", evaluation);
  }

  /** Those of one namespace, or of all for the empty name. */
  public static List<String> rolesIn(String namespace, Evaluation evaluation) {
    return bound(
        List.of(new FactKey.Inventory(ROLE_BINDING, namespace, FIELDS)), false, evaluation);
  }

  public static Requirements requirementsIn(String namespace) {
    return Requirements.reading(
        Set.of(new Read(ROLE_BINDING, namespace, "", LabelSelector.EVERYTHING, FIELDS, List.of())));
  }

  /** Warns of a tenant's policy that needs the bindings of the whole cluster. */
  public static void warnIfUnreadable(Requirements needs, Location policy, LinkContext context) {
    if (!context.tenant().isEmpty() && needs.reads().containsAll(REQUIREMENTS.reads())) {
      context
          .problems()
          .warn(
              policy,
              "a tenant cannot read the whole cluster's role bindings, so the roles that this rule needs are always unavailable");
    }
  }

  /** Sorted. */
  public static List<String> clusterRoles(Evaluation evaluation) {
    return bound(
        List.of(
            new FactKey.Inventory(ROLE_BINDING, "", FIELDS),
            new FactKey.Inventory(CLUSTER_ROLE_BINDING, "", FIELDS)),
        true,
        evaluation);
  }

  private static List<String> bound(List<FactKey> lists, boolean cluster, Evaluation evaluation) {
    List<Subject> subjects = new ArrayList<>();
    subjects.add(new Subject(false, evaluation.request().username()));
    for (Value group : evaluation.request().raw().at("userInfo").at("groups").items()) {
      subjects.add(new Subject(true, group.text()));
    }
    Set<String> names = new TreeSet<>();
    evaluation.forEach(
        lists,
        key -> {
          ImmutableSetMultimap<Subject, Role> index =
              index(evaluation.read(key), evaluation.steps());
          for (Subject subject : subjects) {
            Set<Role> roles = index.get(subject);
            evaluation.steps().take(1 + 2L * roles.size());
            roles.stream()
                .filter(role -> role.cluster == cluster)
                .map(Role::name)
                .forEach(names::add);
          }
        });
    return List.copyOf(names);
  }

  private static ImmutableSetMultimap<Subject, Role> index(@Nullable Value bindings, Steps steps) {
    if (bindings == null) {
      return ImmutableSetMultimap.of();
    }
    ImmutableSetMultimap<Subject, Role> index = INDEXES.getIfPresent(bindings);
    if (index == null) {
      ImmutableSetMultimap.Builder<Subject, Role> built = ImmutableSetMultimap.builder();
      for (Value binding : bindings.items()) {
        steps.take(STEPS_PER_SUBJECT * (1L + binding.at("subjects").items().size()));
        add(binding, built);
      }
      index = built.build();
      INDEXES.put(bindings, index);
    }
    return index;
  }

  private static void add(Value binding, ImmutableSetMultimap.Builder<Subject, Role> index) {
    String namespace = StoredObjects.namespace(binding);
    Value reference = binding.at("roleRef");
    boolean cluster = reference.at("kind").text().equals("ClusterRole");
    Role role = new Role(cluster, (cluster ? "" : namespace + ":") + reference.at("name").text());
    for (Value subject : binding.at("subjects").items()) {
      String name = subject.at("name").text();
      String own = subject.at("namespace").text();
      switch (subject.at("kind").text()) {
        case "User" -> index.put(new Subject(false, name), role);
        case "Group" -> index.put(new Subject(true, name), role);
        case "ServiceAccount" -> {
          String account =
              "system:serviceaccount:" + (own.isEmpty() ? namespace : own) + ":" + name;
          index.put(new Subject(false, account), role);
        }
        default -> {}
      }
    }
  }
}
