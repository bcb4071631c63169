package advice.page;

import java.util.concurrent.CompletableFuture;
import org.apache.coyote.http11.Http11NioProtocol;
import org.springframework.boot.tomcat.TomcatWebServer;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import support.App;

/** Does the same slow work on a worker, on the executor while the worker waits, and on the executor alone. */
@RestController
@EnableAsync
@Import({Calls.class, Routes.Background.class})
class Routes {
    private final Calls calls;
    private final Background background;
    private final AsyncTaskExecutor executor;

    Routes(Calls calls, Background background, AsyncTaskExecutor executor) {
        this.calls = calls;
        this.background = background;
        this.executor = executor;
    }

    static Http11NioProtocol tomcat(App app) {
        var server = (TomcatWebServer) ((WebServerApplicationContext) app.context).getWebServer();
        return (Http11NioProtocol) server.getTomcat().getConnector().getProtocolHandler();
    }

    @GetMapping("/quick")
    String quick() {
        return "done";
    }

    @GetMapping("/inline")
    String inline() {
        return calls.hang();
    }

    @GetMapping("/wait")
    String submitAndWait() throws Exception {
        return executor.submit(calls::hang).get();
    }

    @GetMapping("/detach")
    CompletableFuture<String> detach() {
        return background.hang(calls);
    }

    static class Background {
        @Async
        public CompletableFuture<String> hang(Calls calls) {
            return CompletableFuture.completedFuture(calls.hang());
        }
    }
}
