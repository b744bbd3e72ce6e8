/**
 * Judges a bundle of manifests as clusters would admit it, and writes the reports for pipelines. It
 * only reads from a cluster, and blocks its caller.
 */
@NullMarked
package dev.fleetgate.gateway.cli.review;

import org.jspecify.annotations.NullMarked;
