/** X.509 certificates and requests as values, in the shape that Go's JSON encoder gives them. */
@NullMarked
package dev.fleetgate.policies.model.certificate;

import org.jspecify.annotations.NullMarked;
