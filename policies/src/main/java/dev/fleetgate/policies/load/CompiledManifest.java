package dev.fleetgate.policies.load;

import dev.fleetgate.policies.model.source.Location;
import dev.fleetgate.policies.model.source.Problem;
import java.util.List;

/**
 * A manifest of some dialect, and how it compiled.
 *
 * @param name with its namespace, if that counts
 * @param errors its own, whatever else the set holds
 * @param repeated an earlier manifest of the set has the same kind and name
 */
public record CompiledManifest(
    String kind, String name, Location location, List<Problem> errors, boolean repeated) {}
