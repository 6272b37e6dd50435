package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/akshift/akshift/internal/safefile"
	"github.com/akshift/akshift/internal/snapshot"
	"github.com/akshift/akshift/internal/verify"
)

// planFlag refuses a second --plan, which would replace the first and leave it unverified.
type planFlag string

func (f *planFlag) String() string { return string(*f) }

func (*planFlag) Type() string { return "string" }

func (f *planFlag) Set(path string) error {
	if *f != "" {
		return errors.New("--plan takes one file: to check several JSON plans together, run `cat FILE... | akshift verify --plan -`")
	}
	*f = planFlag(path)
	return nil
}

func (o *verifyCommand) verifyPlan(ctx context.Context) (*verify.Report, error) {
	data, err := o.readPlan()
	if err == nil && verify.IsBinaryPlan(data) {
		data, err = o.showPlan(ctx)
	}
	if err != nil {
		return nil, err
	}
	name := o.plan
	if name == stdin {
		name = "standard input"
	}
	snapshot.WarnIfGuessed(o.Err, name, data)
	report, err := verify.Plan(data)
	if err != nil {
		return nil, fmt.Errorf("cannot verify %s: %w", o.plan, err)
	}
	return report, nil
}

// largestPlan is the limit of a plan's size.
const largestPlan = 1 << 30

func (o *verifyCommand) readPlan() ([]byte, error) {
	in := o.In
	if o.plan != stdin {
		if info, err := os.Stat(o.plan); err == nil && info.IsDir() {
			return nil, fmt.Errorf("%s is a folder, not a plan: run `terraform plan -out=plan` there, and pass that file", o.plan)
		}
		f, err := os.Open(o.plan)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file %s: make one with `terraform plan -out=%[1]s`", o.plan)
		} else if err != nil {
			return nil, err
		}
		defer f.Close()
		in = f
	}
	data, err := safefile.ReadAll(in, largestPlan)
	if errors.Is(err, safefile.ErrTooLarge) {
		err = fmt.Errorf("%s is over the limit of %d MiB: plan fewer resources, with -target", o.plan, largestPlan>>20)
	}
	return data, err
}

// showPlan has the user's program turn a saved plan into JSON.
func (o *verifyCommand) showPlan(ctx context.Context) ([]byte, error) {
	if o.plan == stdin {
		return nil, errors.New("a saved plan cannot be read from standard input: pass its file name, or pipe in the output of `terraform show -json`")
	}
	program, err := o.terraform.finder(o.app)()
	if err != nil {
		return nil, err
	}
	dir := o.dir
	if _, err := os.Stat(filepath.Join(filepath.Dir(o.plan), ".terraform")); dir == "" && err == nil {
		dir = filepath.Dir(o.plan)
	}
	data, err := program.Show(ctx, dir, o.plan)
	if err != nil {
		return nil, fmt.Errorf("%w\nA saved plan can be read only in the folder where it was made, by the program that made it: "+
			"see --terraform and --terraform-bin", err)
	}
	return data, nil
}
