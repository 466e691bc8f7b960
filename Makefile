export CGO_ENABLED := 0

# Starts a recipe line that needs a JDK 25, installing one if there is none.
WITH_JDK = JAVA_HOME="$$(scripts/find-jdk)" && export JAVA_HOME &&

.PHONY: fingerprint build run test bench lint clean

# Snapshots know a build by a checksum of the VM's source.
fingerprint:
	go generate ./internal/vm/snapshot

build: fingerprint
	go build -trimpath -o bin/ ./cmd/...

# Compiles the example with javac running on Bromo, then runs it.
run: build
	$(WITH_JDK) bin/bromo -m jdk.compiler/com.sun.tools.javac.Main -d bin/examples examples/hello/Hello.java
	$(WITH_JDK) bin/bromo -cp bin/examples Hello

# Go's race detector needs cgo, for the test binary alone. It leaves out slow tests that have run once already.
test: fingerprint
	$(WITH_JDK) go test -timeout 20m ./...
ifneq ($(shell command -v $(firstword $(shell go env CC))),)
	$(WITH_JDK) CGO_ENABLED=1 go test -race -skip 'VisualVM|NoticesOtherCode|SurviveASnapshot' . ./jdbc ./tests/guest
	$(WITH_JDK) CGO_ENABLED=1 go test -race ./native -run 'JNI|Foreign|Unwind|Outlives|InsideC' -skip 'JNI/(check|Compile)|Foreign/Stress'
else
	@echo "Skipped the tests under Go's race detector, which needs a C compiler."
endif

# Compares Bromo with HotSpot, in about ten minutes. Leave the machine idle meanwhile.
bench: build
	$(WITH_JDK) go -C benchmarks run ./applications
	$(WITH_JDK) go -C benchmarks run ./peak
	$(WITH_JDK) go -C benchmarks run ./startup
	$(WITH_JDK) go -C benchmarks run ./pauses

lint:
	go vet ./...
	go -C benchmarks vet $$(go -C benchmarks list -e ./... | grep -v /calls)
	scripts/golangci-lint run

clean:
	rm -rf bin
