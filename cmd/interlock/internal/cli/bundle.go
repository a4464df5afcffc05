package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"interlock/server/policy"
)

type bundleCommand struct {
	Client
	Space string `help:"The space that the bundle is for, if not the default one."`

	Init     bundleInit     `cmd:"" help:"Write a commented starter bundle, with tests. It needs no gateway."`
	Test     bundleTest     `cmd:"" help:"Check a folder and run its tests.yaml. It needs no gateway."`
	Diff     bundleDiff     `cmd:"" help:"Show how a bundle differs from the active one, or from another."`
	Pull     bundlePull     `cmd:"" help:"Write the active bundle, or another, to a folder."`
	List     bundleList     `cmd:"" help:"List a space's bundles, newest first."`
	Create   bundleCreate   `cmd:"" help:"Upload a folder as a draft."`
	Validate bundleValidate `cmd:"" help:"Check a bundle, so that it can be activated."`
	Activate bundleActivate `cmd:"" help:"Make a validated bundle the one that decides. To roll back, activate an earlier one."`
}

var bundleView = view{
	selection: "id hash shortHash state space { id name } gitCommit createdBy createdAt activatedAt",
	columns: []column{
		{"Bundle", "shortHash"}, {"State", "state"}, {"Space", "space.name"}, {"Commit", "gitCommit"},
		{"By", "createdBy"}, {"Created", "createdAt"}, {"ID", "id"},
	},
	empty: "No bundles yet. Upload one with: interlock bundle create DIR",
}

type bundleList struct {
	Limit uint16 `env:"-" default:"50" help:"How many to list; 0 is all."`
}

func (l bundleList) Run(ctx context.Context, b *bundleCommand) error {
	return b.list(ctx, bundleView, "bundles", int(l.Limit), b.inSpace())
}

type bundleCreate struct {
	Dir string `arg:"" help:"The folder with bundle.yaml and the .cedar files."`
}

func (c bundleCreate) Run(ctx context.Context, b *bundleCommand) error {
	input, err := b.upload(c.Dir)
	if err == nil {
		err = b.change(ctx, bundleView, "createBundle", input)
	}
	return b.report(c.Dir, err)
}

type bundleValidate struct {
	Bundle string `arg:"" help:"Its id, the start of its hash, or its folder, which is uploaded if it is new."`
}

func (v bundleValidate) Run(ctx context.Context, b *bundleCommand) error {
	return b.advance(ctx, v.Bundle, "validateBundle")
}

type bundleActivate struct {
	Bundle    string `arg:"" help:"Its id, the start of its hash, or its folder, which is uploaded and validated first."`
	GitCommit string `help:"The commit that it came from, for the record."`
}

func (a bundleActivate) Run(ctx context.Context, b *bundleCommand) error {
	return b.advance(ctx, a.Bundle, "activateBundle", arg{"gitCommit", "String!", a.GitCommit})
}

func (b *bundleCommand) inSpace() arg { return arg{"space", "ID!", b.Space} }

// advance applies a mutation to a stored bundle, or to a folder's once it is stored and validated.
func (b *bundleCommand) advance(ctx context.Context, ref, mutation string, args ...arg) error {
	if info, err := os.Stat(ref); err != nil || !info.IsDir() {
		if strings.Trim(strings.ToLower(ref), "0123456789abcdef-") != "" {
			return fmt.Errorf("%s is not a folder, a bundle's id, or the start of a bundle's hash", ref)
		}
		return b.report("", b.change(ctx, bundleView, mutation, append(args, byID(ref), b.inSpace())...))
	}
	var stored struct {
		ID string `json:"id"`
	}
	input, err := b.upload(ref)
	if err == nil {
		err = b.call(ctx, "mutation", "createBundle", "id", []arg{input}, &stored)
	}
	if err == nil && mutation != "validateBundle" {
		err = b.call(ctx, "mutation", "validateBundle", "id", []arg{byID(stored.ID)}, &stored)
	}
	if err == nil {
		err = b.change(ctx, bundleView, mutation, append(args, byID(stored.ID))...)
	}
	return b.report(ref, err)
}

func (b *bundleCommand) upload(dir string) (arg, error) {
	files, err := b.term.readBundle(dir)
	list := []object{}
	for _, name := range files.Names() {
		list = append(list, object{"name": name, "content": files[name]})
	}
	return arg{"input", "NewBundleInput!", object{"space": b.Space, "files": list}}, err
}

// report prints the problems in err as file:line: message, which editors and CI tools link.
func (b *bundleCommand) report(dir string, err error) error {
	problems, _ := errors.AsType[policy.Problems](err)
	if refusal, ok := errors.AsType[*apiError](err); ok {
		problems = refusal.Extensions.Problems
	}
	if len(problems) == 0 {
		return err
	}
	for _, problem := range problems {
		if problem.File != "" {
			problem.File = filepath.Join(dir, problem.File)
		}
		b.term.notef("%s", problem)
	}
	if b.JSON {
		if err := b.term.printJSON(object{"code": "INVALID_COMPONENT", "problems": problems}); err != nil {
			return err
		}
	}
	return errors.New("the bundle is not valid (INVALID_COMPONENT)")
}
