package support;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import shop.ShopApplication;

/** A running Spring Boot application, with Tomcat on a free port of loopback. */
public final class App implements AutoCloseable {
    private static final HttpClient CLIENT = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public final ConfigurableApplicationContext context;

    private App(ConfigurableApplicationContext context) {
        this.context = context;
    }

    /** Has only these beans and Spring's defaults: no file of the shop's, and no database. */
    public static Builder of(Class<?>... beans) {
        return new Builder(new SpringApplicationBuilder(Defaults.class).sources(beans))
            .set("spring.config.name", "none")
            .set("spring.autoconfigure.exclude", "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration")
            .set("spring.flyway.enabled", false);
    }

    /** Is the shop, with its application.yml and any further beans. */
    public static Builder shop(Database database, Provider payment, Class<?>... beans) {
        return new Builder(new SpringApplicationBuilder(ShopApplication.class).sources(beans))
            .database(database)
            .set("payment.url", payment.url());
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    public HttpResponse<String> get(String path) throws Exception {
        return CLIENT.send(request(path).build(), HttpResponse.BodyHandlers.ofString());
    }

    public HttpResponse<String> post(String path, String json) throws Exception {
        var request = request(path).header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(json));
        return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    /** Returns the status of one of the shop's checkouts. */
    public int buy() throws Exception {
        return post("/buy", "{\"sku\": \"A-1\", \"quantity\": 1}").statusCode();
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port() + path));
    }

    @Override
    public void close() {
        SpringApplication.exit(context);
    }

    @EnableAutoConfiguration
    static class Defaults {}

    /** What is set here counts for more than any file. */
    public static final class Builder {
        private final SpringApplicationBuilder application;
        private final Map<String, Object> properties = new LinkedHashMap<>();

        private Builder(SpringApplicationBuilder application) {
            this.application = application.registerShutdownHook(false);
            set("server.port", 0).set("server.address", "127.0.0.1").set("server.shutdown", "immediate");
            set("spring.main.banner-mode", "off").set("spring.http.clients.imperative.factory", "jdk");
        }

        public Builder set(String name, Object value) {
            properties.put(name, value);
            return this;
        }

        public Builder unset(String name) {
            properties.remove(name);
            return this;
        }

        public Builder profiles(String... names) {
            application.profiles(names);
            return this;
        }

        /** Loads the application.yml of a recipe, such as "shed" or "config/poolsize". */
        public Builder recipe(String folder) {
            return set("spring.config.additional-location", "file:../recipes/" + folder + "/application.yml");
        }

        public Builder database(Database database) {
            return unset("spring.autoconfigure.exclude").set("spring.datasource.url", database.url)
                .set("spring.datasource.username", Database.USER).set("spring.datasource.password", Database.PASSWORD);
        }

        public App start() {
            return new App(application.run(properties.entrySet().stream()
                .map(property -> "--" + property.getKey() + "=" + property.getValue()).toArray(String[]::new)));
        }
    }
}
