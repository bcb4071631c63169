package recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.resilience4j.bulkhead.BulkheadFullException;
import io.github.resilience4j.bulkhead.annotation.Bulkhead;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import support.App;
import support.HeldWork;
import support.Threads;

class ToolLimitsTest {
    static class Tools {
        @Autowired HeldWork work;

        @Bulkhead(name = "file-scan")
        public String fileScan() {
            return work.run();
        }

        @Bulkhead(name = "database-lookup")
        public String databaseLookup() {
            return work.run();
        }

        @Bulkhead(name = "crm-lookup")
        public String crmLookup() {
            return work.run();
        }
    }

    @Test
    void slowScansFillOnlyTheirOwnPermits() throws Exception {
        try (var app = App.of(Tools.class, HeldWork.class).recipe("config/toollimits").start()) {
            var tools = app.bean(Tools.class);
            var work = app.bean(HeldWork.class);
            var scans = work.offer(50, tools::fileScan);
            var lookups = work.offer(50, tools::databaseLookup);
            var contacts = work.offer(50, tools::crmLookup);
            work.release();
            assertThat(Threads.count("ok", scans)).isEqualTo(4);
            assertThat(Threads.count(BulkheadFullException.class, scans)).isEqualTo(46);
            assertThat(Threads.count("ok", lookups)).isEqualTo(16);
            assertThat(Threads.count("ok", contacts)).isEqualTo(24);
        }
    }
}
