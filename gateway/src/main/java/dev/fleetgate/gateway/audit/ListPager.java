package dev.fleetgate.gateway.audit;

import dev.fleetgate.gateway.facts.RateLimitedClient;
import dev.fleetgate.policies.model.kubernetes.StoredObjects;
import dev.fleetgate.policies.model.value.MapValue;
import dev.fleetgate.policies.model.value.Value;
import dev.fleetgate.registry.ApiException;
import dev.fleetgate.registry.ClusterApi;
import dev.fleetgate.registry.ObjectPage;
import dev.fleetgate.registry.ResourceEndpoint;
import java.util.function.Consumer;

/** Pages through a resource's objects, and returns none twice. Throws {@link ApiException}. */
public final class ListPager {
  private static final int PAGE_SIZE = 500;

  /** Failed calls in a row, without a new object between them. */
  private static final int MAX_FAILURES = 3;

  private final ClusterApi<Value> api;
  private final RateLimitedClient client;
  private final ResourceEndpoint resource;
  private final String namespace;
  private final String labelSelector;
  private int limit = PAGE_SIZE;
  private String token = "";
  private boolean more = true;
  private int failures;
  private String lastKey = "";
  private boolean ordered = true;
  private String seenThrough = "";

  ListPager(
      ClusterApi<Value> api,
      RateLimitedClient client,
      ResourceEndpoint resource,
      String namespace) {
    this(api, client, resource, namespace, "");
  }

  public ListPager(
      ClusterApi<Value> api,
      RateLimitedClient client,
      ResourceEndpoint resource,
      String namespace,
      String labelSelector) {
    this.labelSelector = labelSelector;
    this.namespace = namespace;
    this.api = api;
    this.client = client;
    this.resource = resource;
  }

  /** Gives each object, a page at a time. */
  public void forEach(Consumer<MapValue> action) {
    while (hasMore()) {
      read(fetch(), action);
    }
  }

  boolean hasMore() {
    return more;
  }

  ObjectPage<Value> fetch() {
    while (true) {
      try {
        return client.await(() -> api.list(resource, namespace, labelSelector, limit, token));
      } catch (ApiException error) {
        recover(error);
      }
    }
  }

  void read(ObjectPage<Value> page, Consumer<MapValue> action) {
    String next =
        page.forEach(
            object -> {
              // The order of the API server's storage.
              String key = StoredObjects.namespace(object) + "/" + StoredObjects.name(object);
              if (key.compareTo(seenThrough) > 0) {
                ordered &= key.compareTo(lastKey) > 0;
                lastKey = key;
                failures = 0;
                action.accept((MapValue) object);
              }
            });
    more = !next.isEmpty();
    if (more && next.equals(token)) {
      throw new ApiException(
          ApiException.Reason.OTHER, "the server gives the same page again and again");
    }
    token = next;
  }

  private void recover(ApiException error) {
    ApiException.Reason reason = error.reason();
    if (reason == ApiException.Reason.TOO_LARGE && limit > 1) {
      limit = Math.max(1, limit / 4);
    } else if (++failures >= MAX_FAILURES) {
      throw error;
    } else if (reason == ApiException.Reason.EXPIRED && !error.resumeToken().isEmpty()) {
      token = error.resumeToken();
    } else if (reason == ApiException.Reason.EXPIRED && ordered) {
      token = "";
      seenThrough = lastKey;
    } else if (reason != ApiException.Reason.NO_ANSWER || failures > 1) {
      throw error;
    }
  }
}
