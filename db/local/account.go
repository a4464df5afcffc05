package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"syscall"
)

// account is the user that the server runs as.
type account struct {
	uid, gid int
	borrowed bool // we are root, which PostgreSQL refuses to be
}

func serverAccount() (account, error) {
	if os.Geteuid() != 0 {
		return account{uid: os.Geteuid(), gid: os.Getegid()}, nil
	}
	// A shared account such as nobody would let other daemons in.
	u, err := user.Lookup("postgres")
	if err != nil {
		return account{}, fmt.Errorf("PostgreSQL will not run as root: run as an ordinary user, "+
			"or add an account for it with `useradd --system postgres` (%w)", err)
	}
	uid, uidErr := strconv.Atoi(u.Uid)
	gid, gidErr := strconv.Atoi(u.Gid)
	return account{uid: uid, gid: gid, borrowed: true}, errors.Join(uidErr, gidErr)
}

func (a account) credential() *syscall.Credential {
	if !a.borrowed {
		return nil
	}
	return &syscall.Credential{Uid: uint32(a.uid), Gid: uint32(a.gid)}
}

func (a account) take(path string) error { return os.Lchown(path, a.uid, a.gid) }

func (a account) owns(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == a.uid }
