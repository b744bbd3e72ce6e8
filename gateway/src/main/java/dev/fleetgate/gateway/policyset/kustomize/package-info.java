/**
 * Builds kustomizations with kustomize or kubectl. A kustomization is untrusted text, so the
 * program sees only a copy in which every path was made here. All of it blocks.
 */
@NullMarked
package dev.fleetgate.gateway.policyset.kustomize;

import org.jspecify.annotations.NullMarked;
