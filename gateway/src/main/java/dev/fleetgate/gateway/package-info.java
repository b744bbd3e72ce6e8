/**
 * Joins the policies to the clusters. No class here is a public API: use the commands and routes.
 */
@NullMarked
package dev.fleetgate.gateway;

import org.jspecify.annotations.NullMarked;
