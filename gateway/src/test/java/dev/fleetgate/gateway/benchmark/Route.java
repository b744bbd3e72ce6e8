package dev.fleetgate.gateway.benchmark;

/** Where one cluster sends its reviews. */
record Route(int port, String path, String token) {}
