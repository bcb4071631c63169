package advice;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The token cache of the lesson mcp-tools, for a token that is valid for 60 s. */
class TokenRefreshTest {
    private final Queue<Runnable> background = new ArrayDeque<>();
    private Duration now = Duration.ZERO;
    private int issued;

    private Caffeine<Object, Object> refreshing() {
        return Caffeine.newBuilder().refreshAfterWrite(Duration.ofSeconds(30))
            .ticker(() -> now.toNanos()).executor(background::add);
    }

    private LoadingCache<String, Integer> withFirstToken(Caffeine<Object, Object> builder) {
        LoadingCache<String, Integer> tokens = builder.build(key -> ++issued);
        assertThat(tokens.get("crm")).isEqualTo(1);
        return tokens;
    }

    private void runBackground() {
        while (!background.isEmpty()) {
            background.remove().run();
        }
    }

    @Test
    void callersGetTheOldTokenWhileOneRefreshRuns() {
        var tokens = withFirstToken(refreshing());
        now = Duration.ofSeconds(31);
        assertThat(IntStream.range(0, 100).map(i -> tokens.get("crm"))).containsOnly(1);
        runBackground();
        assertThat(tokens.get("crm")).isEqualTo(2);
        assertThat(issued).isEqualTo(2);
    }

    @Test
    void refreshAloneReturnsAnExpiredTokenAfterAQuietPeriod() {
        var tokens = withFirstToken(refreshing());
        now = Duration.ofSeconds(61);
        runBackground();
        assertThat(tokens.get("crm")).isEqualTo(1);
    }

    @Test
    void withExpiryTheFirstCallAfterAQuietPeriodGetsANewToken() {
        var tokens = withFirstToken(refreshing().expireAfterWrite(Duration.ofSeconds(55)));
        now = Duration.ofSeconds(61);
        assertThat(tokens.get("crm")).isEqualTo(2);
    }
}
