package dev.fleetgate.policies.source;

/** A file's content, and the name under which problems in it are reported. */
public final class SourceFile {
  /** The largest file that is read. */
  public static final int MAX_BYTES = 64 << 20;

  private final String name;
  private final byte[] content;

  public SourceFile(String name, byte[] content) {
    this.name = name;
    this.content = content;
  }

  public String name() {
    return name;
  }

  /** Not a copy: callers only read it. */
  public byte[] content() {
    return content;
  }
}
