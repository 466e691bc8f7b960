module github.com/bromovm/bromo/benchmarks

go 1.26.0

require github.com/bromovm/bromo v0.0.0

require (
	github.com/git-pkgs/pom v0.1.9 // indirect
	github.com/go-text/typesetting v0.3.5 // indirect
	github.com/klauspost/compress v1.21.0 // indirect
	golang.org/x/arch v0.34.0 // indirect
	golang.org/x/image v0.49.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/bromovm/bromo => ../
