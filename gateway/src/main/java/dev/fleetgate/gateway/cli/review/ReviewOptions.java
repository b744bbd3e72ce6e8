package dev.fleetgate.gateway.cli.review;

import java.time.Instant;
import java.util.function.Predicate;

/**
 * How a bundle is installed, and what is to be shown of it.
 *
 * @param createsNamespace whether the installer creates this namespace if it is missing
 * @param assumeNew every object is a CREATE, whatever the cluster holds
 * @param now one time for all clusters, so that equal objects get equal timestamps
 */
public record ReviewOptions(
    Requester requester,
    Predicate<String> createsNamespace,
    boolean assumeNew,
    boolean explain,
    boolean printObjects,
    Instant now) {}
