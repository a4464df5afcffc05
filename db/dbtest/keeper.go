package dbtest

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"interlock/db/local"
)

// A test binary has no hook that runs after a panic or a timeout. So its share
// in the private server is held by a keeper: a second copy of the binary, which
// lets go when its standard input closes, however the tests end.
const keeperVariable = "INTERLOCK_TEST_KEEP_POSTGRES"

// lifeline is the keeper's standard input, held here so that only our exit closes it.
var lifeline io.Closer //nolint:unused // Its being reachable is the point.

func init() {
	if dir := os.Getenv(keeperVariable); dir != "" {
		os.Exit(keep(dir))
	}
}

func keep(dir string) int {
	signal.Ignore(syscall.SIGPIPE)
	// Nothing in a test database has to outlive a power cut.
	server, err := local.Start(context.Background(), dir, "fsync=off", "full_page_writes=off", "max_wal_size=256MB", "max_connections=600")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	fmt.Println(server.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	if server.Stop() != nil {
		return 1
	}
	return 0
}

var serverURL = sync.OnceValues(func() (*url.URL, error) {
	address := os.Getenv("INTERLOCK_TEST_DATABASE_URL")
	if address == "" {
		return startKeeper()
	}
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(u.Scheme, "postgres") {
		return nil, errors.New("INTERLOCK_TEST_DATABASE_URL must be a postgres:// URL")
	}
	return u, nil
})

func startKeeper() (*url.URL, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// The directory outlives the run, so that the next one skips initdb and the migrations.
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	keeper := exec.CommandContext(context.Background(), self)
	keeper.Env = append(os.Environ(), keeperVariable+"="+filepath.Join(cache, "interlock", "test-postgres"))
	keeper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if lifeline, err = keeper.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := keeper.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := keeper.Start(); err != nil {
		return nil, err
	}
	answer := bufio.NewReader(stdout)
	line, _ := answer.ReadString('\n')
	if !strings.HasPrefix(line, "postgres://") {
		rest, _ := io.ReadAll(answer)
		return nil, fmt.Errorf("%s%s(%w)", line, rest, keeper.Wait())
	}
	return url.Parse(strings.TrimSpace(line))
}
