package dev.fleetgate.policies.dialect.gatekeeper;

import dev.fleetgate.policies.dialect.gatekeeper.externaldata.Providers;
import dev.fleetgate.policies.model.kubernetes.ObjectType;
import dev.fleetgate.policies.spi.policy.Evaluation;
import dev.fleetgate.policies.spi.policy.LinkContext;
import dev.fleetgate.policies.support.budget.Steps;
import java.util.List;

/** The cluster-wide Gatekeeper settings that one policy set's constraints and mutators share. */
record GatekeeperEnvironment(
    NamespaceExclusions exclusions,
    Inventory inventory,
    Providers providers,
    Mutators mutators,
    Expander expander,
    LinkContext.Purpose purpose,
    Steps specializing) {
  /**
   * What a set may spend on specializing all its constraints, which bounds their memory too. A
   * usual one takes about 1,400 steps. Those that come too late stay plain.
   */
  private static final long FLEET_STEPS = 5_000_000;

  private static final long TENANT_STEPS = 300_000;

  static GatekeeperEnvironment of(LinkContext linkage) {
    return linkage.shared(GatekeeperEnvironment.class, GatekeeperEnvironment::derive);
  }

  private static GatekeeperEnvironment derive(LinkContext linkage) {
    List<SyncSettings> settings = linkage.visible(SyncSettings.class);
    NamespaceExclusions exclusions =
        new NamespaceExclusions(
            settings.stream().flatMap(each -> each.exclusions().stream()).toList(),
            linkage
                .option(NamespaceExclusions.OptOut.class)
                .map(NamespaceExclusions.OptOut::namespaces)
                .orElse(List.of()));
    List<ObjectType> synced =
        settings.stream().flatMap(each -> each.synced().stream()).distinct().toList();
    Providers providers = Providers.link(linkage);
    Mutators mutators =
        Mutators.link(linkage.visible(MutatorSpec.class), providers, linkage.problems());
    return new GatekeeperEnvironment(
        exclusions,
        new Inventory(synced, exclusions, linkage.tenant()),
        providers,
        mutators,
        Expander.link(linkage.visible(Expansion.class), mutators, linkage.problems()),
        linkage.purpose(),
        Steps.atMost(linkage.tenant().isEmpty() ? FLEET_STEPS : TENANT_STEPS));
  }

  boolean testing() {
    return purpose == LinkContext.Purpose.TEST;
  }

  boolean auditing() {
    return purpose == LinkContext.Purpose.AUDIT;
  }

  /** Whether constraints leave this request's namespace alone. */
  boolean skipsValidation(Evaluation evaluation) {
    return exclusions.excludesByName(validation(), evaluation)
        || exclusions.optsOut(validation(), evaluation);
  }

  GatekeeperProcess validation() {
    return auditing() ? GatekeeperProcess.AUDIT : GatekeeperProcess.WEBHOOK;
  }
}
