package console

import (
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func get(t *testing.T, h http.Handler, method, path string) *httptest.ResponseRecorder {
	t.Helper()
	request, answer := httptest.NewRequestWithContext(t.Context(), method, path, nil), httptest.NewRecorder()
	request.Header.Set("Accept-Encoding", "gzip, br")
	h.ServeHTTP(answer, request)
	return answer
}

func TestAnyPageGetsTheIndexWithANonceOfItsOwn(t *testing.T) {
	t.Parallel()
	h, seen := Handler(), map[string]bool{}
	for _, path := range []string{"/", "/approvals/EB-1", "/api"} {
		answer := get(t, h, http.MethodGet, path)
		nonce := regexp.MustCompile(`'nonce-(\w+)'`).FindStringSubmatch(answer.Header().Get("Content-Security-Policy"))[1]
		if seen[nonce] || !strings.Contains(answer.Body.String(), `nonce="`+nonce+`"`) {
			t.Errorf("%s, with the nonce %s, is %s", path, nonce, answer.Body)
		}
		seen[nonce] = true
	}
}

func TestWhatIsNotAPageIsNotFound(t *testing.T) {
	t.Parallel()
	for _, request := range []string{"GET /assets/gone.js", "GET /assets/", "GET /favicon.ico", "GET /healthz", "GET /api/console/v1/x", "POST /execute"} {
		method, path, _ := strings.Cut(request, " ")
		if answer := get(t, Handler(), method, path); answer.Code != http.StatusNotFound || answer.Header().Get("Cache-Control") != "" {
			t.Errorf("%s answered %d %v", request, answer.Code, answer.Header())
		}
	}
}

func TestTheFirstLoadIsCompressedCachedAndUnder250Kilobytes(t *testing.T) {
	t.Parallel()
	h, sent := Handler(), 0
	for _, path := range regexp.MustCompile(`/assets/[^"]+`).FindAllString(string(index), -1) {
		answer := get(t, h, http.MethodGet, path)
		sent += answer.Body.Len()
		unzipped, err := gzip.NewReader(answer.Body)
		if err != nil {
			t.Fatal(path, err)
		}
		got, _ := io.ReadAll(unzipped)
		if want, _ := dist.ReadFile("dist" + path); string(got) != string(want) || !strings.Contains(answer.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("%s differs from its file, or is not cached: %v", path, answer.Header())
		}
	}
	const fontAndPage = 70_000 // what the first load takes besides
	if sent == 0 || sent+fontAndPage > 250_000 {
		t.Errorf("the index needs %d bytes", sent)
	}
}

func TestTheBuiltConsoleIsUnder3Megabytes(t *testing.T) {
	t.Parallel()
	size := 0
	err := fs.WalkDir(dist, "dist", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := dist.ReadFile(path)
		size += len(content)
		return err
	})
	if err != nil || size == 0 || size > 3_000_000 {
		t.Errorf("dist/ has %d bytes (%v)", size, err)
	}
}
