/**
 * Decides whether one signature meets a verifier. It does no I/O, but is too slow for an event
 * loop. All of its input but the trusted root comes from a registry, and so from anyone.
 */
@NullMarked
package dev.fleetgate.gateway.image.sigstore.verify;

import org.jspecify.annotations.NullMarked;
