package dev.fleetgate.gateway.fleet;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.fleetgate.gateway.auth.Caller;
import dev.fleetgate.gateway.definition.Definition;
import dev.fleetgate.gateway.judge.Judge;
import dev.fleetgate.gateway.state.ClusterState;
import dev.fleetgate.gateway.state.StateSource;
import dev.fleetgate.policies.kubernetes.ObjectType;
import io.vertx.core.Future;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Opens, keeps and retires cluster contexts as their files come and go. For one thread. */
final class Contexts {
  private record Running(ClusterContext context, @Nullable StateSource source) {}

  private final Commons commons;
  private Map<String, Running> running = Map.of();

  Contexts(Commons commons) {
    this.commons = commons;
  }

  /** A cluster keeps its caches and connections unless its kubeconfig or snapshot changed. */
  Map<String, ClusterContext> update(Definition definition, Map<String, ClusterFiles> filesByName) {
    Map<String, Running> next = new HashMap<>();
    Map<String, ClusterContext> contexts = new LinkedHashMap<>();

    for (Definition.Member member : definition.clusters()) {
      String name = member.config().name();
      ClusterFiles files = requireNonNull(filesByName.get(name));
      ClusterContext context = context(member, files, running.get(name));
      Set<ObjectType> reads = new HashSet<>(member.engine().policies().reads());
      if (definition.audit().scheduled()) {
        reads.addAll(member.auditPolicies().get().reads());
      }
      context.judge().state().watch(reads);
      context.shares().metrics().policiesInForce(member.engine().policies().size());
      contexts.put(name, context);
      next.put(name, new Running(context, files.source().value()));
    }
    running.forEach(
        (name, old) -> {
          Running successor = next.get(name);
          if (successor == null) {
            old.context.shares().metrics().remove();
          }
          if (successor == null || !Objects.equals(successor.source, old.source)) {
            commons.retire(old.context.judge().state());
          }
        });
    running = next;

    return Collections.unmodifiableMap(contexts);
  }

  private ClusterContext context(
      Definition.Member member, ClusterFiles files, @Nullable Running old) {
    StateSource source = files.source().value();
    Shares shares = old != null ? old.context.shares() : commons.sharesFor(member.config().name());
    ClusterState state =
        old != null && Objects.equals(old.source, source)
            ? old.context.judge().state()
            : commons.open(source);
    return new ClusterContext(
        member,
        requireNonNullElse(files.caller().value(), Caller.NOBODY),
        new Judge(member.engine(), state, shares.judging(), shares.advising(), shares.metrics()),
        shares);
  }

  /** Completes when the caches of the last update have had their first try. */
  Future<?> synced() {
    return Future.join(
        running.values().stream().map(each -> each.context.judge().state().settled()).toList());
  }

  void close() {
    running.values().forEach(each -> each.context.judge().state().close());
  }
}
