/**
 * Finds the login for a registry: in Secrets, in a Docker config file, or from a helper program.
 */
@NullMarked
package dev.fleetgate.gateway.image.login;

import org.jspecify.annotations.NullMarked;
