package audit_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"
	"golang.org/x/mod/sumdb/tlog"
	"pgregory.net/rapid"

	"interlock/server/audit"
	"interlock/server/audit/audittest"
	"interlock/server/policy"
)

func init() {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
}

var home = uuid.MustParse("00000000-0000-4000-8000-000000000001")

func body(seq int64, text string) []byte { return fmt.Appendf(nil, `{"data":%q,"seq":%d}`, text, seq) }

func grow(log *audittest.Log, size int64, text string) *audittest.Log {
	var events [][]byte
	for seq := log.Size() + 1; seq <= size; seq++ {
		events = append(events, body(seq, text))
	}
	log.Append(events...)
	return log
}

func read(file []byte, trust audit.Trust) (events int64, err error) {
	r, err := audit.NewReader(bytes.NewReader(file), trust, nil)
	for ; err == nil; events++ {
		_, err = r.Next()
	}
	if errors.Is(err, io.EOF) {
		return events - 1, nil
	}
	return 0, err
}

// rfc6962 is the definition, with no tiles.
func rfc6962(first, n int64) tlog.Hash {
	if n == 1 {
		return tlog.RecordHash(body(first, "true"))
	}
	k := int64(1)
	for k*2 < n {
		k *= 2
	}
	return tlog.NodeHash(rfc6962(first, k), rfc6962(first+k, n-k))
}

func TestTheRootIsThatOfRFC6962AcrossEveryLevelOfTiles(t *testing.T) {
	t.Parallel()
	log := audittest.New(home, "key")
	var earlier audit.Checkpoint
	for _, size := range []int64{1, 2, 255, 256, 257, 1000, 65535, 65536, 65537, 66000} {
		latest := grow(log, size, "true").Latest()
		if latest.Root != rfc6962(1, size) {
			t.Errorf("the root at %d is wrong", size)
		}
		if _, err := read(log.Export(size, size, earlier.Size), audit.Trust{Key: log.Key, Since: &earlier}); err != nil {
			t.Errorf("at %d: %v", size, err)
		}
		earlier = latest
	}
}

func TestAnyRangeVerifiesAgainstAnyEarlierCheckpointUnlessTheLogWasRebuilt(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		near := func(label string, low int64) int64 {
			return max(low, rapid.Int64Range(0, 5).Draw(t, label)*audit.TileWidth+rapid.Int64Range(-2, 200).Draw(t, label))
		}
		log := grow(audittest.New(home, "key"), near("earlier", 1), "true")
		earlier := log.Latest()
		size := earlier.Size + near("growth", 0)
		grow(log, size, "true")
		first := rapid.Int64Range(1, size+1).Draw(t, "first")
		last := rapid.Int64Range(first-1, size).Draw(t, "last")
		trust := audit.Trust{Key: log.Key, Since: &earlier}
		if n, err := read(log.Export(first, last, earlier.Size), trust); err != nil || n != last-first+1 {
			t.Fatalf("read %d events: %v", n, err)
		}

		forged := rapid.Int64Range(1, earlier.Size).Draw(t, "forged")
		rebuilt := grow(grow(grow(audittest.New(home, "key"), forged-1, "true"), forged, "false"), size, "true")
		if _, err := read(rebuilt.Export(first, last, earlier.Size), trust); !strings.Contains(fmt.Sprint(err), "rebuilt since the earlier checkpoint") {
			t.Fatalf("a rebuilt log gave: %v", err)
		}
	})
}

func TestVerificationNamesThePlaceOfEachFlaw(t *testing.T) {
	t.Parallel()
	log := grow(audittest.New(home, "key"), 100, "true")
	early := log.Latest()
	grow(log, 900, "true")
	later := grow(grow(audittest.New(home, "key"), 900, "true"), 901, "true").Latest()
	files, swapped := policy.Files{"bundle.yaml": "# strict"}, policy.Files{"bundle.yaml": "# lax"}
	file := string(log.Export(301, 700, 0, audit.Opening{Bundle: &audit.Activation{Space: "default", Hash: files.Hash(), Files: files}}))
	// The header, the bundle, the seal and a proof come first, so event 301 is on line 5.
	lines := strings.SplitAfter(file, "\n")
	splice := func(line, remove int, insert ...string) string {
		return strings.Join(slices.Concat(lines[:line-1], insert, lines[line-1+remove:]), "")
	}
	otherProof := strings.SplitAfter(string(grow(audittest.New(home, "key"), 900, "false").Export(301, 700, 0)), "\n")[2]
	trust := audit.Trust{Key: log.Key}

	for name, c := range map[string]struct {
		file, want string
		trust      audit.Trust
	}{
		"an edited event":           {splice(14, 1, string(body(310, "false"))+"\n"), "line 14: event 310 was changed", trust},
		"an edit with a new proof":  {splice(4, 1, otherProof), "line 4: the hashes of events 257 to 512", trust},
		"a dropped event":           {splice(14, 1), "line 14: event 310 is missing or out of order", trust},
		"a dropped last event":      {splice(len(lines)-2, 1), "event 700 is missing", trust},
		"a dropped proof":           {splice(4, 1), "line 4: event 301 is missing, or the proof", trust},
		"reordered events":          {splice(14, 2, lines[14], lines[13]), "line 14: event 310 is missing or out of order: event 311", trust},
		"a duplicated event":        {splice(14, 0, lines[12]), "line 14: event 309 is repeated", trust},
		"an added event":            {splice(len(lines)-1, 0, string(body(701, "true"))+"\n"), "extra line after the last event", trust},
		"a cut between lines":       {strings.Join(lines[:20], ""), "line 20: the file is cut off here, after 16 of its 400 events", trust},
		"a cut within a line":       {strings.Join(lines[:20], "") + lines[20][:9], "line 21: event 317 is damaged or cut off", trust},
		"a cut with a false header": {strings.Replace(splice(len(lines)-2, 1), `"last":700`, `"last":699`, 1), "line 3: the header and opening state", trust},
		"two files in one":          {file + file, "more after the end", trust},
		"swapped files":             {strings.Replace(file, "# strict", "# lax", 1), `line 2: the files given for space "default"`, trust},
		"a swapped bundle":          {strings.NewReplacer("# strict", "# lax", files.Hash(), swapped.Hash()).Replace(file), "line 3: the header and opening state", trust},
		"dropped opening state":     {splice(2, 1), "line 2: the header and opening state", trust},
		"a charge with no profile":  {splice(2, 0, `{"charge":{}}`+"\n"), "line 2: expected a bundle", trust},
		"an execution with no plan": {splice(2, 0, `{"execution":{}}`+"\n"), "line 2: an execution in the opening state: it has no plan", trust},
		"a wrong key":               {file, "line 1: the checkpoint: it was not signed by this key", audit.Trust{Key: audittest.New(home, "other").Key}},
		"another tenant's key":      {file, "line 1: the checkpoint: it was not signed by this key", audit.Trust{Key: audittest.New(uuid.Max, "key").Key}},
		"an edited checkpoint":      {strings.Replace(file, `\n900\n`, `\n899\n`, 1), "line 1: the checkpoint: its signature is not valid", trust},
		"a log that was cut back":   {file, "line 1: the log has 900 events, and the earlier checkpoint had 901", audit.Trust{Key: log.Key, Since: &later}},
		"a checkpoint out of reach": {file, "export it again with --since", audit.Trust{Key: log.Key, Since: &early}},
		"a later version":           {strings.Replace(file, `"version":1`, `"version":2`, 1), "line 1: the file is of version 2", trust},
		"an endless line":           {splice(5, 0, strings.Repeat("x", audit.MaxLine+1)), "line 5: a line may have at most 8 MiB", trust},
		"an empty file":             {"", "line 1: the file is empty", trust},
	} {
		_, err := read([]byte(c.file), c.trust)
		if _, ok := errors.AsType[*audit.Flaw](err); !ok || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
	if n, err := read([]byte("\ufeff"+strings.ReplaceAll(file, "\n", "\r\n")+"\r\n"), trust); n != 400 || err != nil {
		t.Errorf("saved on Windows, the file gave %d events: %v", n, err)
	}
}
