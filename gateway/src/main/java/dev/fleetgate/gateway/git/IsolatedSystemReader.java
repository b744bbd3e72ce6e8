package dev.fleetgate.gateway.git;

import org.eclipse.jgit.lib.Config;
import org.eclipse.jgit.storage.file.FileBasedConfig;
import org.eclipse.jgit.util.FS;
import org.eclipse.jgit.util.SystemReader;
import org.jspecify.annotations.Nullable;

/**
 * Hides the machine from JGit, which would otherwise run {@code git} to find its configuration,
 * obey the user's and variables such as {@code GIT_SSH}, and write to the home folder.
 */
final class IsolatedSystemReader extends SystemReader.Delegate {
  private IsolatedSystemReader(SystemReader platform) {
    super(platform);
  }

  /** Call it before any other use of JGit. */
  static synchronized void install() {
    if (!(getInstance() instanceof IsolatedSystemReader)) {
      setInstance(new IsolatedSystemReader(getInstance()));
    }
  }

  @Override
  public String getHostname() {
    return "localhost";
  }

  @Override
  public @Nullable String getenv(String variable) {
    return null;
  }

  @Override
  public FileBasedConfig openUserConfig(@Nullable Config parent, FS fs) {
    return new FixedConfig(parent, fs);
  }

  @Override
  public FileBasedConfig openSystemConfig(@Nullable Config parent, FS fs) {
    return new FixedConfig(parent, fs);
  }

  @Override
  public FileBasedConfig openJGitConfig(@Nullable Config parent, FS fs) {
    return new FixedConfig(parent, fs);
  }

  private static final class FixedConfig extends FileBasedConfig {
    FixedConfig(@Nullable Config parent, FS fs) {
      super(parent, null, fs);
      // For a file URL, this process is the server too, and would search for deltas in its heap.
      setBoolean("pack", null, "deltacompression", false);
    }

    /** Without these, JGit measures each file system for seconds, by writing to repositories. */
    @Override
    public @Nullable String getString(String section, @Nullable String subsection, String name) {
      return section.equals("filesystem")
          ? "2 seconds"
          : super.getString(section, subsection, name);
    }

    @Override
    public void load() {}

    @Override
    public void save() {}

    @Override
    public boolean isOutdated() {
      return false;
    }

    @Override
    public String toString() {
      return "no file";
    }
  }
}
