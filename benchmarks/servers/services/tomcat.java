// maven: org.apache.tomcat.embed:tomcat-embed-core:11.0.27
package service;

import jakarta.servlet.http.*;
import java.io.IOException;
import java.nio.file.*;
import org.apache.catalina.servlets.DefaultServlet;
import org.apache.catalina.startup.Tomcat;

/** Serves what exchanges.go asks for on a loopback port, which it prints, until its standard input ends. */
public class Server {
    public static class Api extends HttpServlet {
        @Override protected void service(HttpServletRequest in, HttpServletResponse out) throws IOException {
            out.setContentType("text/plain;charset=UTF-8");
            switch (in.getPathInfo()) {
                case "/table" -> {
                    for (int i = 0, n = Integer.parseInt(in.getParameter("n")); i < n; i++) out.getWriter().println(i + " " + i * n);
                }
                case "/echo" -> in.getInputStream().transferTo(out.getOutputStream());
                case "/session" -> {
                    HttpSession session = in.getSession();
                    session.setAttribute("name", in.getParameter("name"));
                    out.getWriter().print(session.getAttribute("name"));
                    session.invalidate();
                }
                default -> out.sendError(HttpServletResponse.SC_NOT_FOUND);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Path root = Files.createDirectory(Path.of("www")).toAbsolutePath();
        Files.writeString(root.resolve("page.txt"), "static text\n".repeat(1000));
        var tomcat = new Tomcat();
        tomcat.setBaseDir("base");
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        var context = tomcat.addContext("", root.toString());
        Tomcat.addServlet(context, "api", new Api());
        Tomcat.addServlet(context, "files", new DefaultServlet());
        context.addServletMappingDecoded("/api/*", "api");
        context.addServletMappingDecoded("/", "files");
        tomcat.start();
        System.out.println(tomcat.getConnector().getLocalPort());
        System.in.readAllBytes();
        tomcat.stop();
        tomcat.destroy();
    }
}
