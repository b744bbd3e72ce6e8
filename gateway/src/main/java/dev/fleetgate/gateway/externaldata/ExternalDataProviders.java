package dev.fleetgate.gateway.externaldata;

import dev.fleetgate.gateway.facts.FactProvider;
import dev.fleetgate.gateway.facts.FactProviderFactory;
import dev.fleetgate.gateway.facts.FactRouter;
import dev.fleetgate.gateway.facts.ProviderContext;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.externaldata.ExternalProvider;
import dev.fleetgate.policies.spi.externaldata.ProviderAnswer;
import dev.fleetgate.policies.spi.externaldata.ProviderQuery;
import dev.fleetgate.policies.spi.fact.Fact;
import dev.fleetgate.policies.support.budget.Steps;
import dev.fleetgate.registry.Lookup;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers with what Gatekeeper's external data providers say. */
public final class ExternalDataProviders implements FactProviderFactory<ProviderQuery> {
  @Override
  public Class<ProviderQuery> keyType() {
    return ProviderQuery.class;
  }

  /** A call may first have to wait for its turn. */
  @Override
  public Duration timeout() {
    return ExternalProvider.MAX_TIMEOUT.multipliedBy(2);
  }

  @Override
  public FactProvider<ProviderQuery> forCluster(
      String cluster, FactRouter clusterFacts, ProviderContext context) {
    return new OfCluster(cluster, context.shared(ProviderLookups.class, ProviderLookups::new));
  }

  /** A ProviderResponse with the provider's name stands for all its answers. */
  @Override
  public Lookup<Value> inTest(ProviderQuery query, List<MapValue> inventory) {
    Optional<MapValue> stated =
        inventory.stream()
            .filter(object -> object.at("kind").text().equals("ProviderResponse"))
            .filter(object -> StoredObjects.name(object).equals(query.provider().name()))
            .findFirst();
    if (stated.isEmpty()) {
      return new Lookup.Unavailable<>("the case's inventory has no ProviderResponse of that name");
    }
    try {
      ProviderAnswer all = ProviderProtocol.answerOf(stated.get());
      Set<String> keys = Set.copyOf(query.keys());
      List<ProviderAnswer.Item> items =
          all.items().stream().filter(item -> keys.contains(item.key())).toList();
      return new Lookup.Found<>(new ProviderAnswer(all.idempotent(), items).value());
    } catch (RemoteFailure failure) {
      return tolerated(query, failure.toLookup());
    }
  }

  private static Lookup<Value> tolerated(ProviderQuery query, Lookup<Value> answer) {
    return answer instanceof Lookup.Unavailable
            && query.use() == ProviderQuery.Use.OPTIONAL_MUTATION
        ? new Lookup.Found<>(ProviderAnswer.FAILED.value())
        : answer;
  }

  private record OfCluster(String cluster, ProviderLookups lookups)
      implements FactProvider<ProviderQuery> {
    @Override
    public Future<Lookup<Value>> fetch(ProviderQuery query, long arrival) {
      return lookups
          .fetch(ProviderCaller.of(cluster, query), query, false)
          .map(answer -> tolerated(query, answer));
    }

    @Override
    public Future<Lookup<Value>> fetchInBackground(ProviderQuery query, long arrival) {
      return lookups
          .fetch(ProviderCaller.of(cluster, query), query, true)
          .map(answer -> tolerated(query, answer));
    }

    @Override
    public @Nullable Fact cached(ProviderQuery query, Steps steps) {
      steps.take(5L * query.keys().size());
      Value answer = lookups.cached(ProviderCaller.of(cluster, query), query);
      return answer == null ? null : new Fact.Found(answer);
    }

    @Override
    public Object failureGroup(ProviderQuery query) {
      return ProviderCaller.of(cluster, query);
    }
  }
}
