/** Judges recorded requests again, by other policies. It blocks. */
@NullMarked
package dev.fleetgate.gateway.replay;

import org.jspecify.annotations.NullMarked;
