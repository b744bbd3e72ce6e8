package dev.fleetgate.gateway.cli.review;

import dev.fleetgate.gateway.config.ClusterConfig;
import dev.fleetgate.gateway.config.ServerSettings;
import dev.fleetgate.gateway.registration.HostCheck;
import dev.fleetgate.gateway.registration.webhooks.Hosting;
import dev.fleetgate.gateway.registration.webhooks.WebhookExclusions;
import dev.fleetgate.policies.model.kubernetes.AdmissionRequest;
import dev.fleetgate.policies.model.kubernetes.ApiResource;
import dev.fleetgate.policies.model.match.UnsentResources;

/** The writes about which a cluster's API server never asks the gateway. */
final class UnsentRequests {
  private final WebhookExclusions exclusions;

  UnsentRequests(ServerSettings settings, ClusterConfig cluster) {
    boolean hostsGateway =
        HostCheck.configured(settings.admission().home(), cluster)
            .map(Hosting::excluded)
            .orElse(false);
    this.exclusions = WebhookExclusions.of(settings, cluster, hostsGateway);
  }

  /** Empty if the request is sent. */
  String reason(AdmissionRequest request) {
    ApiResource resource = request.target().resource();
    if (exclusions.namespaces().contains(request.namespace())) {
      return "the webhooks exclude namespace \"" + request.namespace() + "\"";
    }
    if (exclusions.allLeases()
        && resource.group().equals(WebhookExclusions.LEASE_GROUP)
        && resource.resource().equals(WebhookExclusions.LEASES)) {
      return "the webhooks exclude Leases";
    }
    return UnsentResources.includes(resource) ? "no webhook is sent this kind" : "";
  }
}
