package dev.fleetgate.gateway.database;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.sqlite.SQLiteJDBCLoader;
import org.sqlite.util.LibraryLoaderUtil;

/**
 * Loads SQLite's native library. The driver alone tries only the temporary folder, which may be
 * mounted {@code noexec}, and leaves a copy there whenever the JVM is killed.
 */
final class SqliteLibrary {
  private static final String PATH = "org.sqlite.lib.path";
  private static final String NAME = "org.sqlite.lib.name";

  private static boolean loaded;

  private SqliteLibrary() {}

  static synchronized void load(Path fallback) throws SQLException {
    if (loaded || System.getProperty(PATH) != null) {
      return;
    }
    String temporary =
        System.getProperty("org.sqlite.tmpdir", System.getProperty("java.io.tmpdir"));
    List<String> causes = new ArrayList<>();
    for (Path folder : List.of(Path.of(temporary), fallback)) {
      try {
        loadFrom(folder);
        loaded = true;
        return;
      } catch (Exception | UnsatisfiedLinkError error) {
        causes.add(folder + ": " + String.valueOf(error.getMessage()).replaceFirst(".*: ", ""));
      }
    }
    throw new SQLException(
        "cannot load SQLite's native library ("
            + String.join("; ", causes)
            + "); name a folder that allows programs with -Dorg.sqlite.tmpdir, or set history.url");
  }

  private static void loadFrom(Path folder) throws Exception {
    String name = LibraryLoaderUtil.getNativeLibName();
    Path copy = Files.createTempFile(folder, ".", name).toAbsolutePath();
    try (InputStream library =
        SQLiteJDBCLoader.class.getResourceAsStream(
            LibraryLoaderUtil.getNativeLibResourcePath() + "/" + name)) {
      if (library == null) {
        throw new IOException("the jar has none for this platform");
      }
      Files.write(copy, library.readAllBytes());
      System.load(copy.toString());
      System.setProperty(PATH, String.valueOf(copy.getParent()));
      System.setProperty(NAME, String.valueOf(copy.getFileName()));
      SQLiteJDBCLoader.initialize();
    } finally {
      System.clearProperty(PATH);
      System.clearProperty(NAME);
      // Windows cannot delete a library that is loaded.
      if (!copy.toFile().delete()) {
        copy.toFile().deleteOnExit();
      }
    }
  }
}
