package siteseek;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.TooLongFrameException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.opensearch.Version;
import org.opensearch.cluster.node.DiscoveryNode;
import org.opensearch.common.network.NetworkService;
import org.opensearch.common.settings.ClusterSettings;
import org.opensearch.common.settings.Setting;
import org.opensearch.common.settings.Settings;
import org.opensearch.common.util.BigArrays;
import org.opensearch.common.util.PageCacheRecycler;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.core.action.ActionListener;
import org.opensearch.core.common.io.stream.NamedWriteableRegistry;
import org.opensearch.core.indices.breaker.CircuitBreakerService;
import org.opensearch.core.rest.RestStatus;
import org.opensearch.core.xcontent.NamedXContentRegistry;
import org.opensearch.http.HttpServerTransport;
import org.opensearch.http.HttpServerTransport.Dispatcher;
import org.opensearch.rest.BytesRestResponse;
import org.opensearch.rest.RestChannel;
import org.opensearch.rest.RestRequest;
import org.opensearch.telemetry.tracing.Tracer;
import org.opensearch.threadpool.ThreadPool;
import org.opensearch.transport.Netty4ModulePlugin;
import org.opensearch.transport.TcpChannel;
import org.opensearch.transport.TcpServerChannel;
import org.opensearch.transport.TcpTransport;
import org.opensearch.transport.Transport;

/**
 * Takes the place of OpenSearch's network module: HTTP needs the login, and the port for other nodes is never opened.
 * The settings ask for both by a name that only this class provides, so an engine without it does not start.
 * login.py is the other side.
 */
public class Login extends Netty4ModulePlugin {
    private static final String NAME = "siteseek";
    private static final Setting<String> DIGEST =
        Setting.simpleString("siteseek.login_digest", Setting.Property.NodeScope, Setting.Property.Filtered);

    @Override
    public List<Setting<?>> getSettings() {
        return Stream.concat(super.getSettings().stream(), Stream.of(DIGEST)).toList();
    }

    @Override
    public Map<String, Supplier<HttpServerTransport>> getHttpTransports(
        Settings settings, ThreadPool threads, BigArrays arrays, PageCacheRecycler pages, CircuitBreakerService breakers,
        NamedXContentRegistry parsers, NetworkService network, Dispatcher routes, ClusterSettings cluster, Tracer tracer
    ) {
        var door = new Door(routes, HexFormat.of().parseHex(DIGEST.get(settings)));
        var plain = super.getHttpTransports(
            settings, threads, arrays, pages, breakers, parsers, network, door, cluster, tracer);
        return Map.of(NAME, plain.get(NETTY_HTTP_TRANSPORT_NAME));
    }

    @Override
    public Map<String, Supplier<Transport>> getTransports(
        Settings settings, ThreadPool threads, PageCacheRecycler pages, CircuitBreakerService breakers,
        NamedWriteableRegistry readers, NetworkService network, Tracer tracer
    ) {
        // A node sends its own requests to itself in memory.
        return Map.of(NAME, () -> new TcpTransport(
            settings, Version.CURRENT, threads, pages, breakers, readers, network, tracer
        ) {
            @Override
            protected void doStart() {
                profileSettings.forEach(this::bindServer);
            }

            @Override
            protected TcpServerChannel bind(String profile, InetSocketAddress address) {
                return new NoSocket(address, new CompletableFuture<>());
            }

            @Override
            protected TcpChannel initiateChannel(DiscoveryNode node) throws IOException {
                throw new IOException("The local engine talks to no other node.");
            }

            @Override
            protected void stopInternal() {}
        });
    }

    private record NoSocket(InetSocketAddress getLocalAddress, CompletableFuture<Void> closed)
        implements TcpServerChannel {
        @Override
        public void close() {
            closed.complete(null);
        }

        @Override
        public void addCloseListener(ActionListener<Void> listener) {
            closed.thenAccept(listener::onResponse);
        }

        @Override
        public boolean isOpen() {
            return !closed.isDone();
        }
    }

    /** It stands before the routing, so it also covers paths and methods that have no handler. */
    private record Door(Dispatcher routes, byte[] digest) implements Dispatcher {
        private static final String REFUSAL = """
            {"error": {"type": "security_exception", "reason": "Log in. `siteseek engine start` prints the login."}, \
            "status": 401}
            """;

        @Override
        public void dispatchRequest(RestRequest request, RestChannel channel, ThreadContext context) {
            if (admits(request, channel)) {
                routes.dispatchRequest(request, channel, context);
            }
        }

        @Override
        public void dispatchBadRequest(RestChannel channel, ThreadContext context, Throwable cause) {
            // The headers of such a request were never read, and the reply says only that it was too long.
            if (cause instanceof TooLongFrameException || admits(channel.request(), channel)) {
                routes.dispatchBadRequest(channel, context, cause);
            }
        }

        /** Answers the request if it does not. */
        private boolean admits(RestRequest request, RestChannel channel) {
            try {
                String given = request.header("Authorization");
                if (given != null && given.regionMatches(true, 0, "Basic ", 0, 6)) {
                    byte[] token = given.substring(6).strip().getBytes(UTF_8);
                    if (MessageDigest.isEqual(digest, MessageDigest.getInstance("SHA-256").digest(token))) {
                        return true;
                    }
                }
                // No WWW-Authenticate: a browser would ask for the login, keep it, and add it to any page's requests.
                var refusal = new BytesRestResponse(RestStatus.UNAUTHORIZED, "application/json", REFUSAL);
                if (request.header("Siteseek-Challenge") instanceof String challenge) {
                    refusal.addHeader("Siteseek-Proof", proof(request.getHttpChannel().getLocalAddress(), challenge));
                }
                channel.sendResponse(refusal);
                return false;
            } catch (GeneralSecurityException error) {
                throw new IllegalStateException(error);
            }
        }

        /** With the port in it, a program on another port cannot pass the challenge on and the proof back. */
        private String proof(InetSocketAddress own, String challenge) throws GeneralSecurityException {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(digest, "HmacSHA256"));
            return HexFormat.of().formatHex(mac.doFinal((own.getPort() + " " + challenge).getBytes(UTF_8)));
        }
    }
}
