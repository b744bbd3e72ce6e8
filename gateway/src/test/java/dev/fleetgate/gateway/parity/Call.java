package dev.fleetgate.gateway.parity;

/** A request that is sent as a dry run to both API servers. */
record Call(String method, String path, String contentType, String body) {
  static Call create(String collection, Object object) {
    return new Call("POST", collection, "application/json", object.toString());
  }

  /** {@code type} is {@code json}, {@code merge} or {@code strategic-merge}. */
  static Call patch(String path, String type, Object patch) {
    return new Call("PATCH", path, "application/" + type + "-patch+json", patch.toString());
  }

  String target() {
    return path + "?dryRun=All";
  }
}
