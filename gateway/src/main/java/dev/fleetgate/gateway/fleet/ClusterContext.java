package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.auth.Caller;
import dev.fleetgate.gateway.definition.Definition;
import dev.fleetgate.gateway.judge.Judge;

/** All that one cluster's requests are handled with. A request keeps the one it started with. */
public record ClusterContext(
    Definition definition, Definition.Member member, Caller caller, Judge judge, Shares shares) {
  public String name() {
    return member.config().name();
  }
}
