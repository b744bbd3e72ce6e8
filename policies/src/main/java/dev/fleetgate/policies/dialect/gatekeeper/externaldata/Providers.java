package dev.fleetgate.policies.dialect.gatekeeper.externaldata;

import com.google.common.collect.Iterables;
import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.Spelling;
import dev.fleetgate.policies.spi.externaldata.ExternalProvider;
import dev.fleetgate.policies.spi.externaldata.ProviderAnswer;
import dev.fleetgate.policies.spi.externaldata.ProviderQuery;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.spi.policy.MissingFact;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The Providers that one policy set sees.
 *
 * @param usable those that its own policies may name
 * @param visible also those that only other sets' mutators name, which run on expanded objects
 * @param tenant the set's name if it is a tenant's, and otherwise empty
 */
public record Providers(
    Map<String, ExternalProvider> usable,
    Map<String, ExternalProvider> visible,
    String tenant,
    boolean testing) {
  /** Of two Providers with one name, the set's own counts, and then that of the earlier set. */
  public static Providers link(LinkContext linkage) {
    boolean confined = !linkage.tenant().isEmpty();
    Set<String> allowed =
        linkage.option(AllowedProviders.class).map(AllowedProviders::names).orElse(Set.of());
    List<ProviderSpec> own = linkage.inSet(ProviderSpec.class);
    Map<String, ExternalProvider> usable = new HashMap<>();
    Map<String, ExternalProvider> visible = new HashMap<>();
    for (ProviderSpec spec : Iterables.concat(own, linkage.visible(ProviderSpec.class))) {
      ExternalProvider provider = spec.provider().at(ProviderAddresses.of(spec, linkage));
      boolean ofTenant = confined && own.contains(spec);
      // Only the configuration says where a tenant's calls go.
      if (ofTenant && provider.address().isEmpty()) {
        continue;
      }
      visible.putIfAbsent(provider.name(), provider);
      if (!confined || ofTenant || allowed.contains(provider.name())) {
        usable.putIfAbsent(provider.name(), provider);
      }
    }
    return new Providers(
        Map.copyOf(usable),
        Map.copyOf(visible),
        confined ? linkage.setName() : "",
        linkage.purpose() == LinkContext.Purpose.TEST);
  }

  /** Reports an error if a policy of the set may not name this provider. */
  public void check(String name, Location location, Problems problems) {
    if (!testing && !usable.containsKey(name)) {
      String suggestion = Spelling.suggest(name, usable.keySet());
      problems.error(location, "Provider \"" + name + "\" " + whyUnusable() + suggestion);
    }
  }

  private String whyUnusable() {
    return tenant.isEmpty()
        ? "is not defined"
        : "is not a Provider of the fleet that %s lists for policy set \"%s\""
            .formatted(AllowedProviders.KEY, tenant);
  }

  /** Asks for a template. The name may come from the request, so no message quotes it. */
  ProviderAnswer validate(String name, List<String> keys, Evaluation evaluation) {
    return ask(usable.get(name), name, keys, ProviderQuery.Use.VALIDATION, evaluation);
  }

  /** Asks for a mutator, whose own set has passed {@link #check}. */
  public ProviderAnswer mutate(
      String name, List<String> keys, ProviderQuery.Use use, Evaluation evaluation) {
    return ask(visible.get(name), name, keys, use, evaluation);
  }

  private ProviderAnswer ask(
      @Nullable ExternalProvider defined,
      String name,
      List<String> keys,
      ProviderQuery.Use use,
      Evaluation evaluation) {
    ExternalProvider provider = defined == null && testing ? ExternalProvider.named(name) : defined;
    if (provider == null) {
      throw new MissingFact("the external data provider that the policy names " + whyUnusable());
    }
    ProviderQuery query = new ProviderQuery(provider, tenant, keys, use);
    return use == ProviderQuery.Use.OPTIONAL_MUTATION && evaluation.isTooLateFor(query)
        ? ProviderAnswer.FAILED
        : ProviderAnswer.of(evaluation.read(query));
  }
}
