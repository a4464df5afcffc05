package bench

import (
	"bufio"
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"interlock/harness/rig"
)

//go:embed opa.rego
var rego []byte

var opaRoute = route{"/v1/data/interlock/decision", func(r rig.Request) any { return object{"input": object{"agent": "a", "request": r}} }}

// opa is Open Policy Agent, deciding the same requests. It has no measures if it is not installed.
type opa struct {
	version  string
	log      string
	measures []*measure
	stop     func()
}

// startOPA runs it on loopback, with its files in a new folder.
func startOPA(ctx context.Context, dir string, floor *floor) (*opa, error) {
	o := &opa{log: filepath.Join(dir, "decisions.log"), stop: func() {}}
	version, err := exec.CommandContext(ctx, "opa", "version").Output()
	if errors.Is(err, exec.ErrNotFound) {
		return o, nil
	}
	o.version, _, _ = strings.Cut(strings.TrimPrefix(string(version), "Version: "), "\n")
	if err := errors.Join(err, writeOPAFiles(dir)); err != nil {
		return nil, fmt.Errorf("prepare opa: %w", err)
	}
	log, err := os.Create(o.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	free.Close()
	// The log level silences its two lines about each HTTP request, and not the decision log.
	cmd := exec.CommandContext(ctx, "opa", "run", "--server", "--addr", free.Addr().String(), "--skip-version-check",
		"--log-level", "error", "--set", "decision_logs.console=true", "policy.rego", "data.json")
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	o.stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }

	agent := rig.Agent{Client: rig.Client{URL: "http://" + free.Addr().String()}}
	for deadline := time.Now().Add(answerTimeout); ; time.Sleep(20 * time.Millisecond) {
		if answer, _ := agent.Do(ctx, http.MethodGet, "/health", nil); answer.Status == http.StatusOK {
			break
		}
		if time.Now().After(deadline) || ctx.Err() != nil {
			o.stop()
			printed, _ := os.ReadFile(o.log)
			return nil, fmt.Errorf("opa did not start: %.400s", printed)
		}
	}
	o.measures = floor.under(opaRoute.load(agent, "DENIED", manyCallers, domainController),
		opaRoute.load(agent, "ELIGIBLE", manyCallers, ownWorkstations), opaRoute.load(agent, "DENIED", 1, domainController))
	o.measures[1].name = "Allowed decisions a second, 64 callers"
	return o, nil
}

func writeOPAFiles(dir string) error {
	hosts := object{"dc1.demo.example": object{"role": "domain_controller"}}
	for i := range manyCallers * hostsPerCaller {
		hosts[fmt.Sprintf("ws%d.demo.example", i+1)] = object{"role": "workstation"}
	}
	data, err := json.Marshal(object{"hosts": hosts, "operations": object{"endpoint.isolate": object{"action": "endpoint.isolate"}}})
	return errors.Join(err, os.Mkdir(dir, 0o700),
		os.WriteFile(filepath.Join(dir, "data.json"), data, 0o600), os.WriteFile(filepath.Join(dir, "policy.rego"), rego, 0o600))
}

// report fails unless the decision log has a line for each answer.
func (o *opa) report(w io.Writer) error {
	if o.measures == nil {
		fmt.Fprintln(w, "With opa on PATH, it would have been measured too.")
		return nil
	}
	log, err := os.Open(o.log)
	if err != nil {
		return err
	}
	defer log.Close()
	logged, answered := 0, 0
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if bytes.Contains(lines.Bytes(), []byte(`"decision_id"`)) {
			logged++
		}
	}
	for _, m := range o.measures {
		for _, n := range m.load.answered() {
			answered += n
		}
	}
	if logged != answered {
		return fmt.Errorf("opa gave %d answers, and logged %d decisions", answered, logged)
	}
	fmt.Fprintln(w)
	printMeasures(w, "OPA "+o.version, "Floor", o.measures)
	fmt.Fprintf(w, "\nOPA had the same rules, hosts and callers, and wrote each of %d decisions to a file. It makes no durable write,\n"+
		"keeps no shared limit, checks no token, does not know a re-send, and calls no provider.\n", logged)
	return nil
}
