package main

import (
	"fmt"
	"strings"
)

// exchange is a request, which is a POST of JSON if it has a body, and the only right answer.
type exchange struct{ path, body, want string }

// exchanges has what the clients ask of each file in services.
var exchanges = map[string][]exchange{"tomcat": tomcatExchanges(), "spring-boot": springExchanges()}

func tomcatExchanges() []exchange {
	const rows = 50
	var table strings.Builder
	for i := range rows {
		fmt.Fprintln(&table, i, i*rows)
	}
	upload := `"` + strings.Repeat("uploaded text ", 300) + `"`
	return []exchange{
		{fmt.Sprint("/api/table?n=", rows), "", table.String()},
		{"/api/echo", upload, upload},
		{"/api/session?name=cr%C3%A8me", "", "crème"},
		{"/page.txt", "", strings.Repeat("static text\n", 1000)},
	}
}

func springExchanges() []exchange {
	line := func(id int) string { return fmt.Sprintf(`{"id":%d,"name":"part %[1]d"}`, id) }
	lines := func(from, to int) string {
		var all []string
		for id := from; id < to; id++ {
			all = append(all, line(id))
		}
		return "[" + strings.Join(all, ",") + "]"
	}
	return []exchange{
		{"/parts/7", "", line(7)},
		{"/parts?shelf=3", "", lines(60, 80)},
		{"/picks", lines(100, 102), "2"},
	}
}
