// Command latency times a Go HTTP handler that calls no Java, while Java keeps four threads busy with 1 GiB of live data:
// first on Bromo in the server's process, and then on HotSpot in another. The client is a process of its own.
//
//	go -C benchmarks run ./latency
package main

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/bromovm/bromo"
	"github.com/bromovm/bromo/benchmarks/internal/program"
)

//go:embed Churn.java
var source []byte

const heapLimit = "-Xmx2g"

var (
	duration = flag.Duration("time", 20*time.Second, "how long to send requests beside each VM")
	target   = flag.String("client", "", "only be the client, of this URL")
)

func main() {
	flag.Parse()
	var err error
	if *target != "" {
		err = request(*target)
	} else {
		err = program.With("Churn", source, compare)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func compare(p program.Program) error {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "hello") // the client reports a failure
	}))
	defer server.Close()
	fmt.Printf("%-8s  %8s  %8s  %8s  %8s\n", "ms", "median", "p99", "p99.9", "longest")
	return errors.Join(
		beside("Bromo", server.URL, func(in *os.File, out *os.File) error {
			vm, err := bromo.New(context.Background(), bromo.Config{ClassPath: []string{p.ClassPath}, Options: []string{heapLimit}, Stdin: in, Stdout: out})
			if err != nil {
				return err
			}
			return errors.Join(vm.RunMain(context.Background(), "Churn"), vm.Close())
		}),
		beside("HotSpot", server.URL, func(in *os.File, out *os.File) error {
			java := exec.Command(p.HotSpot, heapLimit, "-cp", p.ClassPath, "Churn")
			java.Stdin, java.Stdout, java.Stderr = in, out, os.Stderr
			return java.Run()
		}))
}

// beside runs the client while churn runs the Java program.
func beside(name, url string, churn func(in, out *os.File) error) error {
	in, stop, inErr := os.Pipe()
	ready, out, outErr := os.Pipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	defer ready.Close()
	ended := make(chan error)
	go func() { ended <- errors.Join(churn(in, out), in.Close(), out.Close()) }()
	_, err := bufio.NewReader(ready).ReadString('\n')
	if err == nil {
		fmt.Printf("%-8s", name)
		client := exec.Command(os.Args[0], "-client", url, "-time", duration.String())
		client.Stdout, client.Stderr = os.Stdout, os.Stderr
		err = client.Run()
	}
	return errors.Join(err, stop.Close(), <-ended)
}

// request sends at a fixed rate, whatever the answers do, so that a stall counts for each request that it holds up.
func request(url string) error {
	const gap = 4 * time.Millisecond
	type answer struct {
		took time.Duration
		err  error
	}
	count := int(*duration / gap)
	answers := make(chan answer, count)
	client := http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}
	for start, i := time.Now(), 0; i < count; i++ {
		time.Sleep(time.Until(start.Add(time.Duration(i) * gap)))
		go func() {
			sent := time.Now()
			response, err := client.Get(url)
			if err == nil {
				_, err = io.ReadAll(response.Body)
				err = errors.Join(err, response.Body.Close())
			}
			answers <- answer{time.Since(sent), err}
		}()
	}
	times := make([]time.Duration, count)
	for i := range times {
		a := <-answers
		if a.err != nil {
			return a.err
		}
		times[i] = a.took
	}
	slices.Sort(times)
	for _, share := range []float64{0.5, 0.99, 0.999, 1} {
		fmt.Printf("  %8.2f", times[int(share*float64(count-1))].Seconds()*1000)
	}
	fmt.Println()
	return nil
}
