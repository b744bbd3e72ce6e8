/** The admission port's certificate: given files, or one that a shared or a generated CA issues. */
@NullMarked
package dev.fleetgate.gateway.tls;

import org.jspecify.annotations.NullMarked;
