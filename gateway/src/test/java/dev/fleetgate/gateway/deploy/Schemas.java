package dev.fleetgate.gateway.deploy;

import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** Validates against the configuration's JSON Schema. */
final class Schemas {
  static final String FILE = "config/fleetgate.schema.json";

  private Schemas() {}

  static List<String> errors(String yaml) throws IOException {
    return SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
        .getSchema(Files.readString(Programs.ROOT.resolve(FILE)), InputFormat.JSON)
        .validate(yaml, InputFormat.YAML)
        .stream()
        .map(Object::toString)
        .toList();
  }
}
