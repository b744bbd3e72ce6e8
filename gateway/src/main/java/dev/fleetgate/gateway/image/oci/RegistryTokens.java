package dev.fleetgate.gateway.image.oci;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Ticker;
import dev.fleetgate.gateway.facts.FairCache;
import dev.fleetgate.gateway.image.http.HttpAnswer;
import dev.fleetgate.gateway.image.http.HttpCall;
import dev.fleetgate.gateway.image.http.HttpSession;
import dev.fleetgate.gateway.image.http.Origin;
import dev.fleetgate.gateway.image.http.RemoteFailure;
import dev.fleetgate.gateway.image.login.GatewayLogins;
import dev.fleetgate.gateway.image.login.PullSecrets;
import dev.fleetgate.gateway.image.login.RegistryLogin;
import dev.fleetgate.policies.model.value.IntValue;
import dev.fleetgate.policies.model.value.MapValue;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpMethod;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Answers registries' challenges, and keeps the resulting headers. A login is sent only after its
 * own registry has asked for one, to that registry or to the token service that it names.
 */
final class RegistryTokens {
  private static final Duration DEFAULT_LIFE = Duration.ofMinutes(1);

  /** So that a login which was removed stops being used. */
  private static final Duration MAX_LIFE = Duration.ofMinutes(5);

  private static final String JSON = "application/json";
  private static final CharMatcher FIT_FOR_HEADER = CharMatcher.inRange(' ', '~');

  private record Holder(RepositoryEndpoint endpoint, Object account) {}

  /**
   * What is sent to a registry.
   *
   * @param header empty if the registry wants a login that there is not
   */
  private record Grant(String header, RegistryLogin login, Duration life) {
    @Override
    public String toString() {
      return login.toString();
    }
  }

  private final GatewayLogins logins;
  private final ContentReader contents;
  private final FairCache<Holder, Grant> grants = new FairCache<>(4 << 20, Ticker.systemTicker());
  private final Map<Holder, Future<Grant>> pending = new ConcurrentHashMap<>();

  RegistryTokens(GatewayLogins logins, ContentReader contents) {
    this.logins = logins;
    this.contents = contents;
  }

  /** Sends a call to an endpoint, and once more if it is challenged. */
  Future<HttpAnswer> send(
      HttpCall call, RepositoryEndpoint endpoint, HttpSession session, PullSecrets secrets) {
    if (!endpoint.serves(call.url())) {
      return session.send(call);
    }
    Holder holder = new Holder(endpoint, session.caller().account());
    Grant kept = grants.get(holder);
    return session
        .send(kept == null ? call : call.authorized(kept.header))
        .compose(
            first -> {
              if (first.status() != 401) {
                return Future.succeededFuture(
                    kept == null ? first : accepted(first, kept.login, holder, secrets));
              }
              return grantFor(first, kept, holder, session, secrets)
                  .compose(
                      grant ->
                          repeat(call, first, grant, session)
                              .map(second -> accepted(second, grant.login, holder, secrets)));
            });
  }

  private Future<Grant> grantFor(
      HttpAnswer challenged,
      @Nullable Grant refused,
      Holder holder,
      HttpSession session,
      PullSecrets secrets) {
    if (!holder.endpoint.serves(challenged.url())) {
      // A redirect led to another registry, which may give a token to anyone.
      return answer(challenged, RegistryLogin.ANONYMOUS, holder, session, secrets);
    }
    Grant newer = grants.get(holder);
    return newer != null && !newer.equals(refused)
        ? Future.succeededFuture(newer)
        : renew(holder, challenged, session, secrets);
  }

  private static Future<HttpAnswer> repeat(
      HttpCall call, HttpAnswer challenged, Grant grant, HttpSession session) {
    return grant.header.isEmpty()
        ? Future.succeededFuture(challenged)
        : session.send(call.at(challenged.url()).authorized(grant.header));
  }

  /** Throws for a refusal, after which the next lookup starts from the latest login. */
  private HttpAnswer accepted(
      HttpAnswer answer, RegistryLogin login, Holder holder, PullSecrets secrets) {
    if (answer.status() != 401 && answer.status() != 403) {
      return answer;
    }
    grants.invalidate(holder);
    logins.refused(login);
    throw new RemoteFailure(
        RemoteFailure.Reason.UNAUTHORIZED,
        answer.unexpected().getMessage()
            + " to a request with "
            + login
            + (secrets.missing().isEmpty() ? "" : "; a pull Secret that is named does not exist"));
  }

  private Future<Grant> renew(
      Holder holder, HttpAnswer challenged, HttpSession session, PullSecrets secrets) {
    Promise<Grant> result = Promise.promise();
    Future<Grant> other = pending.putIfAbsent(holder, result.future());
    if (other != null) {
      return other;
    }
    Future.succeededFuture(holder.endpoint)
        .compose(endpoint -> loginFor(endpoint, session, secrets))
        .compose(login -> answer(challenged, login, holder, session, secrets))
        .onComplete(
            done -> {
              if (done.succeeded()) {
                Grant grant = done.result();
                long bytes = 1024L + grant.header.length();
                grants.put(holder, grant, session.caller().owner(), bytes, grant.life);
              }
              pending.remove(holder);
              result.handle(done);
            });
    return result.future();
  }

  private Future<RegistryLogin> loginFor(
      RepositoryEndpoint endpoint, HttpSession session, PullSecrets secrets) {
    Optional<RegistryLogin> named = secrets.find(endpoint.host(), endpoint.repository());
    if (named.isEmpty() && session.caller().loginsWithheld()) {
      return Future.succeededFuture(RegistryLogin.WITHHELD);
    }
    return named.isPresent() || endpoint.transport() == RepositoryEndpoint.Transport.DOWNGRADED
        ? Future.succeededFuture(named.orElse(RegistryLogin.ANONYMOUS))
        : logins.find(session.caller().settings(), endpoint.host(), endpoint.repository());
  }

  private Future<Grant> answer(
      HttpAnswer challenged,
      RegistryLogin login,
      Holder holder,
      HttpSession session,
      PullSecrets secrets) {
    Challenge challenge =
        Challenge.best(challenged.headers().getAll("WWW-Authenticate"))
            .orElseThrow(challenged::unexpected);
    if (!login.registryToken().isEmpty()) {
      return Future.succeededFuture(
          new Grant("Bearer " + login.registryToken(), login, DEFAULT_LIFE));
    }
    if (!challenge.isBearer()) {
      return Future.succeededFuture(new Grant(login.basic(), login, DEFAULT_LIFE));
    }
    if (challenge.parameter("realm").isEmpty()) {
      throw ContentReader.corrupt(challenged, "a challenge without a realm");
    }
    URI realm = HttpSession.onward(challenged.url(), challenge.parameter("realm"));
    return session
        .send(tokenCall(realm, query(challenge, holder.endpoint), login))
        .compose(
            issued -> {
              if (accepted(issued, login, holder, secrets).status() != 200) {
                throw issued.unexpected();
              }
              return contents.json(issued, session).map(json -> grant(json, login, issued));
            });
  }

  private static String query(Challenge challenge, RepositoryEndpoint endpoint) {
    String scope = "repository:" + endpoint.repository() + ":pull";
    String asked = challenge.parameter("scope");
    String service = challenge.parameter("service");
    // Some registries read only the first scope, and need their own there.
    return (asked.isEmpty() || asked.equals(scope) ? "" : pair("scope", asked) + "&")
        + pair("scope", scope)
        + (service.isEmpty() ? "" : "&" + pair("service", service));
  }

  private static HttpCall tokenCall(URI realm, String query, RegistryLogin login) {
    if (!login.identityToken().isEmpty()) {
      String form =
          "grant_type=refresh_token&client_id=fleetgate&"
              + pair("refresh_token", login.identityToken());
      return new HttpCall(HttpMethod.POST, realm, JSON, "", form + "&" + query, 1);
    }
    URI url = Origin.parse(realm + (realm.getRawQuery() == null ? "?" : "&") + query);
    return HttpCall.of(HttpMethod.GET, url, JSON, 1).authorized(login.basic());
  }

  private static String pair(String name, String value) {
    return name + "=" + URLEncoder.encode(value, UTF_8);
  }

  private static Grant grant(MapValue json, RegistryLogin login, HttpAnswer issued) {
    String token =
        json.at("token").text().isEmpty()
            ? json.at("access_token").text()
            : json.at("token").text();
    if (token.isEmpty() || !FIT_FOR_HEADER.matchesAllOf(token)) {
      throw ContentReader.corrupt(issued, "no usable token");
    }
    long seconds =
        json.at("expires_in") instanceof IntValue stated && stated.value() > 0
            ? Math.min(stated.value(), MAX_LIFE.toSeconds())
            : DEFAULT_LIFE.toSeconds();
    return new Grant("Bearer " + token, login, Duration.ofMillis(seconds * 900));
  }
}
