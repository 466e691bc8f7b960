package main

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bromovm/bromo/internal/testkit/javatest"
)

// view is what the page shows at one moment.
type view struct {
	Count, Title, Current, Templates, Stack string
	Changed                                 []string
	Elements                                int // other than the page's own
}

// driver works the page's controls, and leaves what it saw after each action as the document's title.
const driver = `<script>
const text = node => [...node.querySelectorAll("td, th")].map(cell => cell.textContent).join(" ");
const click = id => () => document.getElementById(id).click();
const press = key => () => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
document.title = "views:" + encodeURIComponent(JSON.stringify(
  [() => {}, click("forward"), press("ArrowRight"), click("back"), press("End"), press("ArrowRight")].map(act => (act(), {
    Count: document.getElementById("count").textContent,
    Title: document.querySelector("h1").textContent,
    Current: text(document.querySelector("#bytecode .current")),
    Templates: text(document.getElementById("templates")),
    Stack: text(document.getElementById("stack")),
    Changed: [...document.querySelectorAll(".changed")].map(row => row.cells[2].textContent + " " + row.cells[3].textContent),
    Elements: document.querySelectorAll("img, td *, th *, h1 *").length,
  }))));
</script>`

// browse writes the page of a command line, and drives it in Chromium. Naming the browser turns a skip into a failure.
func browse(t *testing.T, line string, more ...string) (views []view) {
	browser, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CHROMIUM") == "" {
		t.Skip("install Debian's chromium, or set CHROMIUM")
	}
	must(t, err)
	folder := t.TempDir()
	path := filepath.Join(folder, "steps.html")
	_, err = bromoctl(t, "frames --html "+path+" "+line, more...)
	must(t, err)
	page, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, append(page, driver...), 0o644))
	got := javatest.Command{Args: []string{browser, "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + folder, "--dump-dom", "file://" + path}}.Run(t)
	title := regexp.MustCompile(`<title>views:([^<]*)`).FindStringSubmatch(got.Stdout)
	if title == nil {
		t.Fatalf("the page's script failed: %+v", got)
	}
	encoded, err := url.PathUnescape(title[1])
	must(t, err)
	must(t, json.Unmarshal([]byte(encoded), &views))
	return views
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestPageStepsForwardAndBack(t *testing.T) {
	views := browse(t, "--at First.add --step 4 -- -cp classes First")
	for i, want := range []struct{ count, current, template, changed string }{
		{"Step 0 of 4", "0 iload_0", "local variable", ""},
		{"Step 1 of 4", "1 iload_1", "local variable", "operand 0 5"},
		{"Step 2 of 4", "2 iadd", "add e", "operand 1 8"},
		{"Step 1 of 4", "1 iload_1", "local variable", "operand 0 5"},
		{"Step 4 of 4", "6 istore_1", "istore", "operand 0 13"},
		{"Step 4 of 4", "6 istore_1", "istore", "operand 0 13"},
	} {
		v := views[i]
		values := slices.DeleteFunc(v.Changed, func(s string) bool { return !strings.HasPrefix(s, "operand") && !strings.HasPrefix(s, "local") })
		if v.Count != want.count || v.Current != want.current || !strings.Contains(v.Templates, want.template) || strings.Join(values, ", ") != want.changed {
			t.Errorf("after action %d: got %+v, want %+v", i, v, want)
		}
	}
}

func TestPageKeepsTheProgramsTextAsText(t *testing.T) {
	const text = `</script><img src=x><!--{{steps}}`
	v := browse(t, "--at Shown.show -- -cp classes Shown text", text)[0]
	if !strings.Contains(v.Stack, text) || !strings.Contains(v.Stack, "<call stub>") || v.Elements != 0 {
		t.Errorf("got %+v", v)
	}
}
