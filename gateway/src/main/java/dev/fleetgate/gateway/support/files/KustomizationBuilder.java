package dev.fleetgate.gateway.support.files;

import dev.fleetgate.policies.model.source.Problems;
import dev.fleetgate.policies.model.source.SourceFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes objects of the kustomizations that {@link ManifestFiles} would otherwise only follow. */
public interface KustomizationBuilder {
  /** The files that a build may read. It must read no others. */
  interface Inputs {
    FileTree tree();

    /** Why the path must not be used. Ask first: this also notes that the result depends on it. */
    Optional<String> refusal(Path path);

    Optional<Path> kustomizationIn(Path folder) throws IOException;

    /** Null after an error was reported, or once the files are too many. */
    @Nullable SourceFile read(Path file);

    /**
     * Whether the set's {@code include} and {@code exclude} keep what a build made of this file.
     */
    boolean selects(Path kustomization, Path file);
  }

  /**
   * The objects that were built.
   *
   * @param used the real paths of all that was read
   */
  record Built(List<SourceFile> files, Set<Path> used) {}

  /** One that another of them uses, as an overlay does its base, is not built by itself. */
  Built build(List<Path> kustomizations, Inputs inputs, Problems problems);
}
