package dev.fleetgate.gateway.git;

import dev.fleetgate.gateway.support.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.eclipse.jgit.internal.storage.file.FileRepository;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.transport.PackParser;

/** A bare repository that limits the packs which it takes. JGit has such limits only for pushes. */
final class DownloadRepository extends FileRepository {
  private static final int HEADER_BYTES = 12;
  private static final int COUNT_OFFSET = 8;

  private final GitLimits limits;
  private final Deadline deadline;

  DownloadRepository(Path folder, GitLimits limits, Deadline deadline) throws IOException {
    super(new FileRepositoryBuilder().setGitDir(folder.toFile()).setBare().setup());
    this.limits = limits;
    this.deadline = deadline;
  }

  @Override
  public ObjectInserter newObjectInserter() {
    ObjectInserter inserter = super.newObjectInserter();
    return new ObjectInserter.Filter() {
      @Override
      protected ObjectInserter delegate() {
        return inserter;
      }

      @Override
      public PackParser newPackParser(InputStream pack) throws IOException {
        PackParser parser = inserter.newPackParser(limited(pack));
        parser.setMaxObjectSizeLimit(limits.objectBytes());
        return parser;
      }
    };
  }

  /** The parser allocates for as many objects as the header announces. */
  private InputStream limited(InputStream pack) throws IOException {
    PushbackInputStream in =
        new PushbackInputStream(new LimitedStream(pack, limits, deadline), HEADER_BYTES);
    byte[] header = in.readNBytes(HEADER_BYTES);
    if (header.length == HEADER_BYTES
        && Integer.toUnsignedLong(ByteBuffer.wrap(header).getInt(COUNT_OFFSET))
            > limits.objects()) {
      throw new GitException.Refused(
          "the download has more than %d files and folders; keep the policies in a smaller repository"
              .formatted(limits.objects()));
    }
    in.unread(header);
    return in;
  }
}
