/** Judges what one cluster already holds. It blocks, and runs on threads of its own. */
@NullMarked
package dev.fleetgate.gateway.audit;

import org.jspecify.annotations.NullMarked;
