//go:build slow

// Package patches checks that one binary runs on every patch release.
package patches

import (
	"testing"

	"github.com/cpyshim/cpyshim/gen/spec"
	"github.com/cpyshim/cpyshim/tests/internal/harness"
	"github.com/cpyshim/cpyshim/tests/internal/pythons"
)

func TestOldestAndNewestReleasesRunEachOthersBuilds(t *testing.T) {
	harness.EachTarget(t, func(t *testing.T, target spec.Target, _ pythons.Python) {
		oldest, err := pythons.Install(target, "0")
		harness.Must(t, err)
		newest, err := pythons.Install(target, "")
		harness.Must(t, err)
		for _, pair := range [][2]pythons.Python{{oldest, newest}, {newest, oldest}} {
			t.Run("built on "+pair[0].Version+", run on "+pair[1].Version, func(t *testing.T) {
				t.Parallel()
				sh := harness.NewShell(t)
				sh.Run("cpyshim", "verify", "-python", pair[0].Path)
				sh.Run("cpyshim", "test", "-headers-from", pair[0].Path, "-python", pair[1].Path)
			})
		}
	})
}
