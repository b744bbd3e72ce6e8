/** Tests of what is shipped beside the jar: the chart, the Compose fleet, alerts and schema. */
@NullMarked
package dev.fleetgate.gateway.deploy;

import org.jspecify.annotations.NullMarked;
