/**
 * What Kyverno's policies ask of a registry: an image's digest, its data, and whether attestors
 * have signed it. All of it is read as facts.
 */
@NullMarked
package dev.fleetgate.policies.dialect.kyverno.image;

import org.jspecify.annotations.NullMarked;
