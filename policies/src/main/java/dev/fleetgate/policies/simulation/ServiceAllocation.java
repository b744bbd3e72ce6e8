package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.value.BoolValue;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.ListValue;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.StringValue;
import dev.fleetgate.policies.model.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Gives a Service stand-ins for its address and node ports, as a cluster with only IPv4 would. */
final class ServiceAllocation {
  private static final StringValue ADDRESS = new StringValue("10.96.0.2");
  private static final int FIRST_NODE_PORT = 30_000;
  private static final int HEALTH_CHECK_PORT = 32_767;

  private ServiceAllocation() {}

  static MapValue allocate(MapValue service) {
    MapValue spec = Edits.map(service, "spec");
    String type = spec.at("type").text();
    if (type.equals("ExternalName")) {
      return service;
    }
    spec = withAddresses(spec);
    boolean balanced = type.equals("LoadBalancer");
    if (type.equals("NodePort")
        || (balanced && spec.at("allocateLoadBalancerNodePorts") == BoolValue.TRUE)) {
      Map<Value, Value> allocated = new HashMap<>();
      spec =
          Edits.each(
              spec,
              "ports",
              port -> {
                allocated.putIfAbsent(
                    port.at("port"), IntValue.of(FIRST_NODE_PORT + (long) allocated.size()));
                return Edits.setIfUnset(
                    port, "nodePort", Objects.requireNonNull(allocated.get(port.at("port"))));
              });
    }
    if (balanced && spec.at("externalTrafficPolicy").text().equals("Local")) {
      spec = Edits.setIfUnset(spec, "healthCheckNodePort", IntValue.of(HEALTH_CHECK_PORT));
    }
    return service.with("spec", spec);
  }

  /** A Service whose type changes loses what only its old type had, unless the update sets it. */
  static MapValue reallocate(MapValue service, MapValue old) {
    String type = Edits.get(service, "spec.type").text();
    List<String> unused = new ArrayList<>();
    if (!type.equals("LoadBalancer")) {
      unused.addAll(List.of("allocateLoadBalancerNodePorts", "loadBalancerClass"));
    }
    if (!type.equals("LoadBalancer")
        || !Edits.get(service, "spec.externalTrafficPolicy").text().equals("Local")) {
      unused.add("healthCheckNodePort");
    }
    if (type.equals("ExternalName")) {
      unused.addAll(List.of("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"));
    }
    MapValue spec = Edits.map(service, "spec");
    if (!type.equals("LoadBalancer") && !type.equals("NodePort")) {
      spec = Edits.each(spec, "ports", port -> port.without("nodePort"));
      if (type.equals("ExternalName") || spec.at("externalIPs").isNull()) {
        unused.add("externalTrafficPolicy");
      }
    }
    for (String field : unused) {
      spec = spec.at(field).equals(old.at("spec").at(field)) ? spec.without(field) : spec;
    }
    return allocate(service.with("spec", spec));
  }

  private static MapValue withAddresses(MapValue written) {
    MapValue spec = Edits.setIfUnset(written, "clusterIP", ADDRESS);
    spec = Edits.setIfUnset(spec, "clusterIPs", ListValue.of(spec.at("clusterIP")));
    // Without an address or a selector, nothing ties a Service to the cluster's own families.
    boolean free = spec.at("clusterIP").text().equals("None") && spec.at("selector").isNull();
    spec =
        Edits.setIfUnset(
            spec, "ipFamilyPolicy", new StringValue(free ? "RequireDualStack" : "SingleStack"));
    spec =
        Edits.setIfUnset(
            spec,
            "ipFamilies",
            ListValue.from(
                spec.at("clusterIPs").items(),
                address -> new StringValue(address.text().contains(":") ? "IPv6" : "IPv4")));
    if (free && !spec.at("ipFamilyPolicy").text().equals("SingleStack")) {
      spec = Edits.appendIfMissing(spec, "ipFamilies", "IPv4");
      spec = Edits.appendIfMissing(spec, "ipFamilies", "IPv6");
    }
    return spec;
  }
}
