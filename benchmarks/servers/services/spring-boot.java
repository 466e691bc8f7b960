// maven: org.springframework.boot:spring-boot-starter-webmvc:4.2.0 org.springframework.boot:spring-boot-starter-data-jpa:4.2.0 org.springframework.boot:spring-boot-starter-actuator:4.2.0 com.h2database:h2:2.5.252
package service;

import jakarta.persistence.*;
import java.util.List;
import java.util.stream.IntStream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.*;

/** Serves what exchanges.go asks for from a database, on a loopback port, which it prints, until its standard input ends. */
@SpringBootApplication
@EnableJpaRepositories(considerNestedRepositories = true)
public class Server {
    @Entity(name = "Part")
    public static class Part {
        @Id public long id;
        public String name;
        public int shelf, picks;
    }

    public record Line(long id, String name) {
        static Line of(Part part) { return new Line(part.id, part.name); }
    }

    public interface Parts extends JpaRepository<Part, Long> {
        List<Part> findByShelfOrderById(int shelf);
    }

    @RestController
    public static class Store {
        private final Parts parts;

        Store(Parts parts) { this.parts = parts; }

        @GetMapping("/parts/{id}")
        public Line part(@PathVariable("id") long id) { return Line.of(parts.findById(id).orElseThrow()); }

        @GetMapping("/parts")
        public List<Line> shelf(@RequestParam("shelf") int shelf) { return parts.findByShelfOrderById(shelf).stream().map(Line::of).toList(); }

        @Transactional
        @PostMapping("/picks")
        public int pick(@RequestBody List<Line> lines) {
            for (Line line : lines) parts.findById(line.id()).orElseThrow().picks++;
            return lines.size();
        }
    }

    private static Part part(int id) {
        var part = new Part();
        part.id = id;
        part.name = "part " + id;
        part.shelf = id / 20;
        return part;
    }

    public static void main(String[] args) throws Exception {
        try (var context = SpringApplication.run(Server.class, "--server.address=127.0.0.1", "--server.port=0", "--spring.main.banner-mode=off",
                "--logging.level.root=off", "--spring.jpa.open-in-view=false", "--spring.data.jpa.repositories.enabled=false")) {
            context.getBean(Parts.class).saveAll(IntStream.range(0, 200).mapToObj(Server::part).toList());
            System.out.println(context.getEnvironment().getProperty("local.server.port"));
            System.in.readAllBytes();
        }
    }
}
