/**
 * Certificates, keys and signatures for the languages' functions, by the rules of Go's {@code
 * crypto/x509}, which OPA and Kyverno use. The JDK's certificate parser and path validator accept
 * and refuse other things, and cannot be metered, so only ASN.1 and the arithmetic are left to
 * libraries. Everything pays the meter before it works, and throws {@link Malformed} at bad input.
 */
@NullMarked
package dev.fleetgate.policies.support.crypto;

import org.jspecify.annotations.NullMarked;
