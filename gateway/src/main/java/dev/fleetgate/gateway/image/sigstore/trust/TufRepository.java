package dev.fleetgate.gateway.image.sigstore.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.fleetgate.gateway.image.http.HttpSession;
import dev.fleetgate.gateway.image.http.Origin;
import dev.fleetgate.policies.model.value.NullValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.policies.spi.signature.PemText;
import dev.fleetgate.policies.spi.signature.TrustSource;
import dev.fleetgate.policies.spi.signature.Verifier.Hash;
import dev.sigstore.json.JsonParseException;
import dev.sigstore.tuf.MetaFetcher;
import dev.sigstore.tuf.RootProvider;
import dev.sigstore.tuf.TrustedMetaStore;
import dev.sigstore.tuf.Updater;
import dev.sigstore.tuf.UpdaterFactory;
import dev.sigstore.tuf.model.Key;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.PSSParameterSpec;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A trusted root in a TUF repository. The last one is kept on disk, and used until it expires. */
final class TufRepository implements RootOrigin {
  private static final String PUBLIC_ROOT = "dev/sigstore/tuf/sigstore-tuf-root/root.json";
  private static final String ED25519_KEY_INFO = "302a300506032b6570032100";
  private static final Duration INTERVAL = Duration.ofHours(1);
  private static final Duration RETRY = Duration.ofMinutes(1);

  private final TrustSource.Tuf source;
  private final Function<Origin, HttpSession> sessions;
  private final RootFolder folder;

  /** The last state that was verified, and the file for it. */
  private Value state = NullValue.NULL;

  private String file = "";

  TufRepository(TrustSource.Tuf source, Function<Origin, HttpSession> sessions, RootFolder folder) {
    this.source = source;
    this.sessions = sessions;
    this.folder = folder;
  }

  @Override
  public String describe() {
    return "the TUF repository " + source.mirror();
  }

  @Override
  public Loaded load(Instant now, @Nullable Loaded previous) throws IOException {
    String firstRoot = firstRoot();
    // What was verified from one first root says nothing under another.
    String name = source.mirror() + "\n" + source.target() + "\n" + firstRoot;
    String stored = Hashing.sha256().hashString(name, UTF_8) + ".json";
    if (!stored.equals(file)) {
      file = stored;
      Loaded kept = restore(stored, now);
      if (kept != null) {
        return kept;
      }
    }
    TufState next = TufState.decode(state);
    update(next, firstRoot, now);
    // The updater accepts an expired timestamp as long as its version is unchanged.
    if (!next.expiry().isAfter(now)) {
      throw new IOException("its metadata has expired");
    }
    Loaded loaded = new Loaded(TrustedRoot.parse(next.target()), now.plus(INTERVAL), next.expiry());
    if (!next.encode().equals(state)) {
      state = next.encode();
      folder.write(stored, state);
    }
    return loaded;
  }

  @Override
  public @Nullable Loaded afterFailure(Instant now, Loaded previous) {
    return previous.expiry().isAfter(now)
        ? new Loaded(previous.root(), now.plus(RETRY), previous.expiry())
        : null;
  }

  private String firstRoot() throws IOException {
    String root = source.root().replace("\uFEFF", "").strip();
    if (root.isEmpty()) {
      return RootProvider.fromResource(PUBLIC_ROOT).get();
    }
    return root.startsWith("{") ? root : RootFile.read(Path.of(root));
  }

  /** A stored root serves at once, while the mirror is asked for a newer one. */
  private @Nullable Loaded restore(String stored, Instant now) {
    state = NullValue.NULL;
    try {
      TufState kept = TufState.decode(folder.read(stored));
      Loaded loaded = new Loaded(TrustedRoot.parse(kept.target()), now, kept.expiry());
      state = kept.encode();
      return loaded.expiry().isAfter(now) ? loaded : null;
    } catch (IOException | RuntimeException missingOrDamaged) {
      return null;
    }
  }

  private void update(TufState next, String firstRoot, Instant now) throws IOException {
    try (TufMirror mirror = new TufMirror(sessions, source.mirror())) {
      Updater updater =
          UpdaterFactory.create(
              Clock.fixed(now, ZoneOffset.UTC),
              key -> (message, signature) -> verifies(key, message, signature),
              MetaFetcher.newFetcher(mirror.folder("")),
              mirror.folder("targets/"),
              () -> firstRoot,
              TrustedMetaStore.newTrustedMetaStore(next),
              next);
      updater.updateMeta();
      updater.downloadTarget(source.target());
    } catch (JsonParseException malformed) {
      throw new IOException("its metadata is malformed", malformed);
    }
  }

  private static boolean verifies(Key key, byte[] message, byte[] signature) {
    String text = key.getKeyVal().getOrDefault("public", "");
    try {
      PublicKey parsed =
          key.getScheme().equals("ed25519")
              ? PemText.publicKey(HexFormat.of().parseHex(ED25519_KEY_INFO + text))
              : PemText.publicKeys(text).get(0);
      if (!key.getScheme().equals("rsassa-pss-sha256")) {
        return SignatureCheck.verifies(parsed, Hash.DEFAULT, message, signature);
      }
      Signature pss = Signature.getInstance("RSASSA-PSS");
      pss.setParameter(new PSSParameterSpec("SHA-256", "MGF1", MGF1ParameterSpec.SHA256, 32, 1));
      pss.initVerify(parsed);
      pss.update(message);
      return pss.verify(signature);
    } catch (GeneralSecurityException | IllegalArgumentException unusable) {
      return false;
    }
  }
}
