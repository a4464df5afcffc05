package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"interlock/server/bundles"
	"interlock/server/policy"
	"interlock/server/policytest"
)

// readBundle warns of rules that lie in a folder and are no part of its bundle,
// since their author will believe that they forbid something.
func (t *Terminal) readBundle(dir string) (policy.Files, error) {
	files, err := policy.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, pattern := range []string{"[^.]*.cedar.txt", "[^.]*/*.cedar", "[^.]*/*/*.cedar"} {
		strays, _ := fs.Glob(os.DirFS(dir), pattern) // Only a bad pattern fails.
		for _, name := range strays {
			t.notef("%s: warning: these rules do not apply; a bundle's are in NAME.cedar, beside %s", filepath.Join(dir, name), policy.ManifestFile)
		}
	}
	return files, nil
}

type bundleInit struct {
	Dir        string `arg:"" optional:"" default:"policy" help:"The folder to write."`
	Endpoints  string `env:"-" placeholder:"ACCOUNT" help:"The account of endpoints to govern. With neither flag, it is named endpoints."`
	Identities string `env:"-" placeholder:"ACCOUNT" help:"The account of identities to govern."`
}

func (i bundleInit) Run(b *bundleCommand) error {
	if i.Endpoints == "" && i.Identities == "" {
		i.Endpoints = "endpoints"
	}
	files, err := policytest.Starter(policytest.Accounts{Endpoints: i.Endpoints, Identities: i.Identities})
	if err != nil {
		return err
	}
	if err := b.write(i.Dir, files); err != nil {
		return err
	}
	b.term.notef("Next: interlock bundle test %[1]s && interlock bundle activate %[1]s", i.Dir)
	return nil
}

// write refuses a folder that holds any bundle file, which it would replace or be mixed with.
func (b *bundleCommand) write(dir string, files policy.Files) error {
	entries, _ := os.ReadDir(dir) // MkdirAll reports what is wrong with the path.
	for _, entry := range entries {
		if name := entry.Name(); name == policy.ManifestFile || name == policy.TestsFile || filepath.Ext(name) == ".cedar" {
			return fmt.Errorf("%s already holds %s; choose an empty folder, or remove its bundle files first", dir, name)
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// The names may come from a gateway, and must not lead out of the folder.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range files.Names() {
		if err := root.WriteFile(name, []byte(files[name]), 0o644); err != nil {
			return err
		}
		if !b.JSON {
			b.term.Printf("Wrote %s\n", plain(filepath.Join(dir, name)))
		}
	}
	if b.JSON {
		return b.term.printJSON(object{"dir": dir, "files": files.Names(), "hash": files.Hash()})
	}
	return nil
}

type bundleTest struct {
	Dir string `arg:"" optional:"" default:"." help:"The bundle's folder."`
}

func (t bundleTest) Run(b *bundleCommand) error {
	files, err := b.term.readBundle(t.Dir)
	var results []policytest.Result
	if err == nil {
		results, err = policytest.Run(files)
	}
	if err != nil {
		return b.report(t.Dir, err)
	}
	failed := 0
	for _, r := range results {
		switch {
		case !r.Passed:
			failed++
			b.term.notef("%s:%d: FAIL %s: expected %s, got %s. %s", filepath.Join(t.Dir, policy.TestsFile), r.Line, r.Name, r.Expected, r.Effect, r.Explanation)
		case !b.JSON:
			b.term.Printf("ok    %s\n", plain(r.Name))
		}
	}
	if b.JSON {
		err = b.term.printJSON(object{"passed": len(results) - failed, "failed": failed, "tests": results})
	} else {
		b.term.Printf("%d passed, %d failed\n", len(results)-failed, failed)
	}
	if failed > 0 {
		return errors.New("the bundle does not pass its tests")
	}
	return err
}

type bundlePull struct {
	Dir    string `arg:"" optional:"" default:"policy" help:"The folder to write."`
	Bundle string `env:"-" help:"An id or the start of a hash, if not the active bundle."`
}

func (p bundlePull) Run(ctx context.Context, b *bundleCommand) error {
	files, err := b.fetch(ctx, p.Bundle)
	if err != nil {
		return err
	}
	return b.write(p.Dir, files)
}

type bundleDiff struct {
	Bundles  []string `arg:"" help:"A folder, id or start of a hash, to compare with the active bundle; or two, to compare with each other."`
	ExitCode bool     `env:"-" help:"Fail if they differ."`
}

func (d bundleDiff) Run(ctx context.Context, b *bundleCommand) error {
	if len(d.Bundles) > 2 {
		return errors.New("give one bundle or two")
	}
	refs := append([]string{""}, d.Bundles...)[len(d.Bundles)-1:]
	var sides [2]policy.Files
	for i, ref := range refs {
		var err error
		if info, statErr := os.Stat(ref); statErr == nil && info.IsDir() {
			sides[i], err = b.term.readBundle(ref)
		} else {
			sides[i], err = b.fetch(ctx, ref)
		}
		if err != nil {
			return b.report(ref, err)
		}
	}

	diff := bundles.Diff(sides[0], sides[1])
	var err error
	switch {
	case b.JSON:
		err = b.term.printJSON(object{"from": sides[0].Hash(), "to": sides[1].Hash(), "diff": diff})
	case diff == "":
		b.term.notef("They are the same.")
	default:
		b.term.printLines(diff)
	}
	if diff != "" && d.ExitCode {
		return cmp.Or(err, errors.New("the bundles differ"))
	}
	return err
}

// fetch returns a stored bundle's files. An empty ref means the active one.
func (b *bundleCommand) fetch(ctx context.Context, ref string) (policy.Files, error) {
	var stored struct {
		Files []struct {
			Name    string `json:"name"`
			Content string `json:"content"`
		} `json:"files"`
	}
	field, args := "activeBundle", []arg{b.inSpace()}
	if ref != "" {
		field, args = "bundle", append(args, byID(ref))
	}
	err := b.call(ctx, "query", field, "files { name content }", args, &stored)
	files := policy.Files{}
	for _, file := range stored.Files {
		files[file.Name] = file.Content
	}
	return files, err
}
