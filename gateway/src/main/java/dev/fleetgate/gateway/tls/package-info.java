/**
 * The admission port's certificate: given files, or one issued by a CA kept in the state folder.
 */
@NullMarked
package dev.fleetgate.gateway.tls;

import org.jspecify.annotations.NullMarked;
