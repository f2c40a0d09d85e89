// Formats and compresses the source of Go's library. The parser and the printer recurse over real
// syntax, so the stacks are deep and seldom repeat, and Go keeps frame pointers.
package main

import (
	"compress/gzip"
	"go/format"
	"io"
	"io/fs"
	"log"
	"os"
	"runtime"
	"strings"
)

func main() {
	library := os.DirFS(runtime.GOROOT() + "/src")
	sink, _ := gzip.NewWriterLevel(io.Discard, gzip.BestSpeed)

	err := fs.WalkDir(library, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".go") {
			return err
		}
		source, err := fs.ReadFile(library, path)
		// Some of the library's test data is malformed on purpose.
		if formatted, malformed := format.Source(source); malformed == nil {
			sink.Write(formatted)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
}
