package dev.fleetgate.gateway.config;

import dev.fleetgate.policies.source.Field;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Resolves paths against the folder of the configuration file. */
record Folder(Path configFile) {
  Path resolve(String path) {
    return configFile.resolveSibling(path);
  }

  Path resolve(Field field) {
    try {
      return resolve(field.requiredString());
    } catch (InvalidPathException error) {
      field.error("is not a path: " + error.getReason());
      return resolve("");
    }
  }
}
