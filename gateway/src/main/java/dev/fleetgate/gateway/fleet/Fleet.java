package dev.fleetgate.gateway.fleet;

import dev.fleetgate.gateway.config.AuditSettings;
import dev.fleetgate.policies.source.Problem;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * The contexts in force. It is replaced whole, so no request sees half a change.
 *
 * @param errors what is wrong with the files, if what is in force is older than they are
 * @param warnings of what is in force, such as a binding that names no policy
 */
public record Fleet(
    String revision,
    Instant loadedAt,
    AuditSettings audit,
    Map<String, ClusterContext> clusters,
    List<Problem> errors,
    List<Problem> warnings) {}
