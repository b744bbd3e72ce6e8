/** Runs the ClusterImagePolicies of Sigstore's policy controller, with their TrustRoots. */
@NullMarked
package dev.fleetgate.policies.dialect.sigstore;

import org.jspecify.annotations.NullMarked;
