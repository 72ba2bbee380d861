// Profiler embeds Python, records the Go and Python stack behind each call to a
// host function, and writes a profile for "go tool pprof".
package main

//go:generate go tool cpyshim generate -bundle -parts traceback,go -o internal/cpyshim

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/google/pprof/profile"

	"example.com/profiler/internal/cpyshim"
)

const script = `
def thumbnail():
    allocate(4_000)

def photo():
    allocate(900_000)
    thumbnail()

def page(photos):
    for _ in range(photos):
        photo()
`

func main() {
	output := flag.String("o", "allocations.pprof", "the profile to write")
	flag.Parse()
	if err := run(*output); err != nil {
		log.Fatal(err)
	}
}

func run(output string) error {
	var r recorder
	if err := cpyshim.Start(); err != nil {
		return err
	}
	if err := errors.Join(cpyshim.Define("allocate", r.allocate), cpyshim.Exec(script), serveHome(), serveGallery()); err != nil {
		return err
	}
	p, err := r.profile()
	if err != nil {
		return err
	}
	f, err := os.Create(output)
	if err != nil {
		return err
	}
	fmt.Printf("writing %d samples to %s\n", len(p.Sample), output)
	return errors.Join(p.Write(f), f.Close(), cpyshim.Stop())
}

func serveHome() error    { return cpyshim.Exec("page(2)") }
func serveGallery() error { return cpyshim.Exec("page(30)") }

// A recorder captures cheaply as the program runs, and symbolizes at the end.
type recorder struct {
	stacks []*cpyshim.Traceback
	sizes  []int64
}

// allocate is the host function that the script calls.
func (r *recorder) allocate(args ...*cpyshim.Object) (any, error) {
	value, err := args[0].Value()
	size, ok := value.(int64)
	if !ok {
		return nil, errors.Join(err, errors.New("allocate takes a number of bytes"))
	}
	stack, err := cpyshim.Capture(cpyshim.CaptureOptions{})
	if err != nil {
		return nil, err
	}
	r.stacks, r.sizes = append(r.stacks, stack), append(r.sizes, size)
	return make([]byte, size), nil
}

func (r *recorder) profile() (*profile.Profile, error) {
	symbols, err := cpyshim.Symbolize(r.stacks...)
	if err != nil {
		return nil, err
	}
	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "allocated", Unit: "bytes"}}}
	for i, frame := range symbols.Frames {
		function := &profile.Function{ID: uint64(i + 1), Name: frame.Name, Filename: frame.File}
		line := profile.Line{Function: function, Line: int64(frame.Line)}
		p.Function = append(p.Function, function)
		p.Location = append(p.Location, &profile.Location{ID: function.ID, Line: []profile.Line{line}})
	}
	for i, stack := range symbols.Stacks {
		// Python's frames belong where the goroutine called into C.
		split := 1 + slices.IndexFunc(stack.Go, func(index int) bool {
			return symbols.Frames[index].Name == "runtime.cgocallback"
		})
		sample := &profile.Sample{Value: []int64{r.sizes[i]}}
		for _, index := range slices.Concat(stack.Go[:split], stack.Frames, stack.Go[split:]) {
			sample.Location = append(sample.Location, p.Location[index])
		}
		p.Sample = append(p.Sample, sample)
	}
	return p, p.CheckValid()
}
