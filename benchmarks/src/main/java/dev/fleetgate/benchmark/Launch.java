package dev.fleetgate.benchmark;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A jar, with the JDK and the JVM options that it runs with. */
record Launch(Path jdk, Path jar, List<String> options) {
  Launch with(List<String> more) {
    return new Launch(jdk, jar, Stream.concat(options.stream(), more.stream()).toList());
  }
}
