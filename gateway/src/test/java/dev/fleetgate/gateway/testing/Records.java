package dev.fleetgate.gateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.fleetgate.gateway.decisions.store.DecisionRecord;
import dev.fleetgate.gateway.decisions.store.Segment;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Reads the decision records that a gateway left in a workspace. */
public final class Records {
  private Records() {}

  /** Fails on a whole line that does not open. */
  public static List<DecisionRecord> in(Workspace workspace) throws IOException {
    List<DecisionRecord> records = new ArrayList<>();
    for (Segment segment : Segment.in(Segment.folderIn(workspace.folder().resolve("kept")))) {
      for (byte[] line : segment.lines()) {
        records.add(segment.parse(line).orElseThrow());
      }
    }
    return records;
  }

  /** The text of every file in the state folder, the history database included. */
  public static String everything(Workspace workspace) throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.walk(workspace.folder().resolve("kept"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        try {
          text.append(new String(Files.readAllBytes(file), UTF_8));
        } catch (NoSuchFileException draftOrJournal) {
          // It went while the folder was read.
        }
      }
    }
    return text.toString();
  }
}
