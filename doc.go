// Package bromo runs Java libraries inside a Go program: no cgo, no JNI, no second process.
//
//	vm, err := bromo.New(ctx, bromo.Config{ClassPath: []string{"library.jar"}})
//	defer vm.Close()
//	sum, err := vm.CallStatic(ctx, "java.lang.Math", "addExact", 5, 8) // int32(13)
//
// Any goroutine may call at any time, nothing needs freeing, and a context that ends stops its call.
// The manual is docs/embedding.md.
//
// # Names
//
// Classes are spelled as in Java source: "java.util.Map.Entry", "int[]". A method's name alone lets the arguments
// choose among its overloads, as javac would. A name with parameter types, such as "remove(java.lang.Object)",
// chooses one.
//
// # From Go to Java
//
//	bool, int8, uint16, int16    boolean, byte, char, short
//	int32, int64                 int, long
//	float32, float64             float, double
//	int, unsigned types          int where the value fits, else long; a byte where Java wants one
//	string                       String
//	nil                          null
//	*Object                      the object
//	a slice, a map               a new array or collection, a new Map
//	time.Time, time.Duration     Instant or another type for a time, Duration
//	*big.Int, Decimal, Path      BigInteger, BigDecimal, Path or File
//	a function                   any functional interface that it fits
//	map[string]any of functions  any interface that has methods of those names
//	io.Reader, io.Writer         InputStream, OutputStream
//
// # From Java to Go
//
// A primitive or its box becomes the Go type above, a String a string, void and null nil, and anything else an
// [*Object], whatever type the method declares. [As], [To], [All] and [Await] convert it further.
// A Java exception is an [*Exception].
//
// # Go functions that Java calls
//
// A function may take a [context.Context] first, and then takes Java's arguments as any types that [As] can make.
// It may return a value, an error, or both. Calls made with its context nest in the Java call, on the same thread.
// An [*Exception] that it returns is thrown; any other error, or a panic, is thrown as a bromo.GoException,
// a RuntimeException that unwraps to the error if it comes back to Go.
package bromo
