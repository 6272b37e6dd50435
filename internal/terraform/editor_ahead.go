package terraform

import (
	"context"

	"github.com/akshift/akshift/internal/editor"
	"github.com/akshift/akshift/internal/finding"
)

// ProveAhead implements [editor.Editor].
func (e *Editor) ProveAhead(context.Context, []editor.Stop) ([]editor.StopPlan, finding.List, error) {
	return nil, nil, nil
}
