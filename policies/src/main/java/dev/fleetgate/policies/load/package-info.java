/** Compiles policy files into sets, and links a cluster's sets into its index. */
@NullMarked
package dev.fleetgate.policies.load;

import org.jspecify.annotations.NullMarked;
