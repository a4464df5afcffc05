// Package build says which build of Interlock is running.
package build

import "runtime/debug"

// Info returns the module's version and the commit, as the Go toolchain stamped them.
func Info() (version, commit string) {
	version, commit = "(devel)", "unknown"
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return version, commit
	}
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			commit = setting.Value
		}
	}
	return info.Main.Version, commit
}
