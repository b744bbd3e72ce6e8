package dev.fleetgate.policies.simulation;

import dev.fleetgate.policies.model.value.MapValue;
import java.util.List;

/** A controller's request to create a namespaced object, before the API server has read it. */
public record ControllerRequest(String user, List<String> groups, String plural, MapValue object) {}
