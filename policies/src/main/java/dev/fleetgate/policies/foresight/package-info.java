/**
 * What can be told of a policy's code before there is a request, given only its operation. CEL and
 * Rego share it.
 */
@NullMarked
package dev.fleetgate.policies.foresight;

import org.jspecify.annotations.NullMarked;
