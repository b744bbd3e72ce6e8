package dev.fleetgate.gateway.cli.snapshot;

import java.util.List;

/**
 * What a snapshot holds beyond what policies and admission plugins read.
 *
 * @param existing the objects that a manifest could update
 * @param resources further ones, each as {@code PLURAL} or {@code PLURAL.GROUP}
 */
public record CaptureOptions(boolean existing, List<String> resources) {}
