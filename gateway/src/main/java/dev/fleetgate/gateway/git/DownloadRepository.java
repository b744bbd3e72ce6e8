package dev.fleetgate.gateway.git;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.ByteStreams;
import com.google.common.io.Closer;
import dev.fleetgate.gateway.support.Deadline;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.jgit.internal.storage.file.FileRepository;
import org.eclipse.jgit.lib.ObjectInserter;
import org.eclipse.jgit.storage.file.FileRepositoryBuilder;
import org.eclipse.jgit.transport.PackParser;

/** A bare repository that limits the packs which it takes. JGit has such limits only for pushes. */
final class DownloadRepository extends FileRepository {
  /** A download that needs no more disk or memory than this is never held back. */
  private static final long SMALL_BYTES = 4 << 20;

  /** Large packs are indexed one at a time, so that their sum fits the heap too. */
  private static final Semaphore LARGE_PACK = new Semaphore(1, true);

  private final Path folder;
  private final GitLimits limits;
  private final Deadline deadline;
  private final Closer resources = Closer.create();

  DownloadRepository(Path folder, GitLimits limits, Deadline deadline) throws IOException {
    super(new FileRepositoryBuilder().setGitDir(folder.toFile()).setBare().setup());
    this.folder = folder;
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
        SeekableByteChannel file = save(pack);
        InputStream saved = Channels.newInputStream(file);
        if (PackScan.memoryFor(saved, limits, deadline) > SMALL_BYTES) {
          awaitTurn();
        }
        file.position(0);
        return inserter.newPackParser(new LimitedStream(saved, limits, deadline));
      }
    };
  }

  private SeekableByteChannel save(InputStream pack) throws IOException {
    // JGit writes the pack a second time.
    long room = Math.max(SMALL_BYTES, (folder.toFile().getUsableSpace() - limits.keepFree()) / 2);
    Path name = folder.resolve("download-" + UUID.randomUUID());
    SeekableByteChannel file =
        resources.register(Files.newByteChannel(name, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE));
    InputStream limited = ByteStreams.limit(new LimitedStream(pack, limits, deadline), room + 1);
    if (limited.transferTo(Channels.newOutputStream(file)) > room) {
      throw new GitException(
          "the download would leave less than %d MiB free on the disk; enlarge the volume"
              .formatted(limits.keepFree() >> 20));
    }
    return file.position(0);
  }

  private void awaitTurn() throws GitException {
    try {
      if (LARGE_PACK.tryAcquire(deadline.millisLeft(), TimeUnit.MILLISECONDS)) {
        resources.register(LARGE_PACK::release);
        return;
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
    throw new GitException(limits.timedOut());
  }

  @Override
  protected void doClose() {
    try (resources) {
      super.doClose();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}
