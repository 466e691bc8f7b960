package tests

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

const monitorSource = `
import java.util.Map;
import javax.management.remote.*;

public class Monitor {
    public static void main(String[] args) throws Exception {
        var url = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + System.getProperty("com.sun.management.jmxremote.port") + "/jmxrmi");
        for (String password : args) {
            try (var client = JMXConnectorFactory.connect(url, Map.of(JMXConnector.CREDENTIALS, new String[] {"ada", password}))) {
                System.out.println(client.getMBeanServerConnection().getDefaultDomain());
            } catch (SecurityException e) {
                System.out.println("refused");
            }
        }
    }
}`

func TestRemoteJMX(t *testing.T) {
	classes := javatest.CompileText(t, "Monitor", monitorSource).ClassPath
	for _, c := range []struct {
		mode   os.FileMode
		status int
		want   string
	}{{0o600, 0, "DefaultDomain\nrefused\n"}, {0o644, 1, "Password file read access must be restricted"}} {
		folder := t.TempDir()
		for name, text := range map[string]string{"passwords": "ada secret\n", "roles": "ada readonly\n"} {
			check(t, os.WriteFile(filepath.Join(folder, name), []byte(text), c.mode))
			check(t, os.Chmod(filepath.Join(folder, name), c.mode))
		}
		free, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		check(t, err)
		check(t, free.Close())
		_, port, err := net.SplitHostPort(free.Addr().String())
		check(t, err)
		args := []string{"-Djava.rmi.server.hostname=127.0.0.1", "-cp", classes}
		for _, setting := range []string{"port=" + port, "host=127.0.0.1", "ssl=false", "password.file=passwords", "access.file=roles"} {
			args = append(args, fmt.Sprint("-Dcom.sun.management.jmxremote.", setting))
		}
		got := javatest.Command{Args: bromo(t, append(args, "Monitor", "secret", "guess")...), Dir: folder}.Run(t)
		if got.Status != c.status || !strings.Contains(got.Stdout+got.Stderr, c.want) {
			t.Errorf("with mode %o: got %+v, want status %d and %q", c.mode, got, c.status, c.want)
		}
	}
}
