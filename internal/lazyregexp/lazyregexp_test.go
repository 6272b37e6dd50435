package lazyregexp_test

import (
	"testing"

	"github.com/akshift/akshift/internal/lazyregexp"
)

func TestInvalidPatternFailsAnyTestOfItsPackage(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("an invalid pattern was accepted")
		}
	}()
	lazyregexp.New(`(`)
}
