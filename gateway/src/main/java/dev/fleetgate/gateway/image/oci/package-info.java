/**
 * Reads OCI registries, and answers the facts about tags and manifests. Nothing here blocks its
 * caller.
 */
@NullMarked
package dev.fleetgate.gateway.image.oci;

import org.jspecify.annotations.NullMarked;
