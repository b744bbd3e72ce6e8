/**
 * Fleetgate's one class in a package of sigstore-java. It calls a package-private constructor, so
 * the compiler reports a change of that in the library.
 */
package dev.sigstore.tuf;
