// Package local runs a private PostgreSQL from the installed programs, under a
// data directory and on a Unix socket. It knows nothing of the schema.
//
// Any number of processes may share one directory: the first starts the server
// and the last to leave stops it. All that they know of each other is in file
// locks, which the kernel releases however a process ends:
//
//	postgres.turn   exclusive, while a process starts or stops the server
//	postgres.users  shared, by every process that is using it
//	postgres/       exclusive, by the server's own processes
package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"
)

const (
	pollInterval = 10 * time.Millisecond
	stopTimeout  = time.Minute
)

// Server is one process's share in a private PostgreSQL.
type Server struct {
	dataDir string
	cluster *cluster
	users   *os.File
	stop    func() error
}

// Start returns the server under dataDir once it takes connections, creating
// or starting it as needed. Each override, such as "fsync=off", replaces a
// setting if this call is the one that starts it.
func Start(ctx context.Context, dataDir string, overrides ...string) (*Server, error) {
	s, err := start(ctx, dataDir, overrides)
	if err != nil {
		return nil, fmt.Errorf("start the private PostgreSQL in %s: %w", dataDir, err)
	}
	return s, nil
}

func start(ctx context.Context, dataDir string, overrides []string) (*Server, error) {
	dataDir, err := filepath.Abs(dataDir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dataDir, 0o700); err != nil {
		return nil, err
	}
	s := &Server{dataDir: dataDir}
	s.stop = sync.OnceValue(s.leave)

	turn, err := s.lock(ctx, "postgres.turn", syscall.LOCK_EX)
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	if s.cluster, err = openCluster(ctx, filepath.Join(dataDir, "postgres")); err != nil {
		return nil, err
	}
	if s.users, err = s.lock(ctx, "postgres.users", syscall.LOCK_SH); err != nil {
		return nil, err
	}
	if err := s.cluster.ensureRunning(ctx, overrides); err != nil {
		return nil, errors.Join(err, s.stopIfLast(context.WithoutCancel(ctx)))
	}
	return s, nil
}

// URL returns the address of the database, in a form that psql accepts. It
// stays the same when the server restarts.
func (s *Server) URL() string { return s.cluster.url() }

// Stop gives up this process's share, and shuts the server down if no other
// process has one. Later calls do nothing.
func (s *Server) Stop() error { return s.stop() }

func (s *Server) leave() error {
	turn, err := s.lock(context.Background(), "postgres.turn", syscall.LOCK_EX)
	if err == nil {
		defer turn.Close()
		err = s.stopIfLast(context.Background())
	}
	if err != nil {
		return fmt.Errorf("stop the private PostgreSQL in %s: %w", s.dataDir, err)
	}
	return nil
}

// stopIfLast needs the caller to hold the turn.
func (s *Server) stopIfLast(ctx context.Context) error {
	defer s.users.Close()
	if last, err := tryLock(s.users, syscall.LOCK_EX); !last {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	return s.cluster.shutDown(ctx)
}

// lock waits for a lock on the named file. Closing the file releases it.
func (s *Server) lock(ctx context.Context, name string, how int) (*os.File, error) {
	f, err := os.OpenFile(filepath.Join(s.dataDir, name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if err := poll(ctx, func() (bool, error) { return tryLock(f, how) }); err != nil {
		f.Close()
		return nil, fmt.Errorf("lock %s: %w", name, err)
	}
	return f, nil
}

func tryLock(f *os.File, how int) (bool, error) {
	err := syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}
