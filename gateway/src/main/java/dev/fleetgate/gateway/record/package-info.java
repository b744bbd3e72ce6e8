/** Decision records: their format, and the files that hold them. All but {@code Recorder} block. */
@NullMarked
package dev.fleetgate.gateway.record;

import org.jspecify.annotations.NullMarked;
