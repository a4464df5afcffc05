package browser

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestEachCheckNoticesItsFault(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "script-src 'self'")
		fmt.Fprintf(w, `<!doctype html><script>1</script><img src=%q><p style="width: 400px">Wide</p>`, other.URL)
	}))
	defer site.Close()
	b, err := Launch()
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	tab, err := b.Open(site.URL, Phone)
	if err != nil {
		t.Fatal(err)
	}
	found := fmt.Sprint(errors.Join(tab.Visit("/"), tab.CheckOverflow(), tab.CheckAccessibility(), tab.Close()))
	for _, fault := range []string{"wider than the window", "image-alt", "Content Security Policy", "request to another origin"} {
		if !strings.Contains(found, fault) {
			t.Errorf("%q is not among: %s", fault, found)
		}
	}
}
