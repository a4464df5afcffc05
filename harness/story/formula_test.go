package story

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"pgregory.net/rapid"
)

func fill(source string, data Object) (any, error) {
	compiled, err := compile(source)
	if err != nil {
		return nil, err
	}
	return compiled(scope{data: data, spaces: map[string]Object{"RESOURCE": {"origin": "here"}}, now: time.Date(2030, 1, 2, 3, 4, 5, 6e6, time.UTC)})
}

var sample = Object{"a": Object{"list": []any{1.0, "two"}, "x y": true, "earlier": "2030-01-02T03:02:30Z"}}

func TestFormulasMeanWhatTheyDoInTines(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`=a.list`:                        `[1,"two"]`,
		`<<a.list>>`:                     `"[1,\"two\"]"`,
		`<<a.missing>>`:                  `""`,
		`x<<1 + 1>>y<<RESOURCE.origin>>`: `"x2yhere"`,
		`=[a.missing.deeper, a.list[1], a["x y"], a.list[7]]`:                                                          `[null,"two",true,null]`,
		`=[IF(0, 1, 2), IF("", 1, 2), IF([], 1, 2), IF(NULL, 1), IF(FALSE, 1, 2)]`:                                     `[1,1,1,null,2]`,
		`=[IF(TRUE, 1, 1 / 0), AND(FALSE, 1 / 0), OR("x", 1 / 0), NOT(0)]`:                                             `[1,false,true,false]`,
		`=[DEFAULT(FALSE, "x"), DEFAULT(0, 1), DEFAULT(NULL, "", NULL)]`:                                               `["x",0,""]`,
		`=[IS_BLANK([]), IS_BLANK(0), IS_PRESENT(FALSE), IS_PRESENT('(')]`:                                             `[true,false,false,true]`,
		`=[SWITCH("b", "a", 1, "b", 2, 3), SWITCH(NULL, "a", 1, 3)]`:                                                   `[2,3]`,
		`=[("2" + 3) * -2, 1 - 1, 1 != 2, 2 >= 2, "a" & 1, MINUS(PLUS(1, 2), 4)]`:                                      `[-10,0,true,true,"a1",-1]`,
		`=[IF_ERROR(NUMBER("x"), 0), GET(a, "list.1"), JOIN(a.list, "-"), STRIP(" x ")]`:                               `[0,"two","1-two","x"]`,
		`=TO_JSON(OBJECT("n", 1, "q", '"'))`:                                                                           `"{\"n\":1,\"q\":\"\\\"\"}"`,
		`=[NOW(), DATE("now"), DATE(NOW(), "%s"), UNIX_TIMESTAMP()]`:                                                   `["2030-01-02T03:04:05.006+00:00","2030-01-02T03:04:05.006Z","1893553445",1893553445]`,
		`=[DATE("soon", "%s"), DATE(1893553445000, "%Y-%m-%d %H:%M:%S")]`:                                              `["soon","2030-01-02 03:04:05"]`,
		`=[GET(DATE_DIFF(a.earlier, NOW()), "seconds"), GET(DATE_DIFF(a.earlier, NOW()), "units.seconds")]`:            `[95,35]`,
		`=[GET(DATE_DIFF(NOW(), a.earlier), "seconds"), GET(DATE_DIFF(NOW(), a.earlier, absolute: FALSE), "seconds")]`: `[95,-95]`,
	} {
		if got, err := fill(source, sample); err != nil || toJSON(got) != want {
			t.Errorf("%s is %s (%v), want %s", source, toJSON(got), err, want)
		}
	}
}

func TestWhatIsWrongOrUnconfirmedIsAnError(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		`=DATE_DIFF(NOW(), NOW(), "seconds")`:    "wrong number of arguments (given 3, expected 2)",
		`=IF(FALSE, SWITCH(1, 1, 2, 3, 4))`:      "SWITCH: wrong number",
		`=a[NOPE()]`:                             "unknown function NOPE",
		`=DATE_DIFF(NOW(), NOW(), signed: TRUE)`: "unknown keyword signed",
		`=1 == 1`:                                "unexpected token",
		`=1 + 2 * 3`:                             "unexpected token",
		`=SWITCH(1, 1, 2, 1 / 0)`:                "divided by 0",
		`=DATE_DIFF(NOW(), NOW()) > 90`:          "is not a number",
		`=IF_ERROR("1" = 1, 0)`:                  "unconfirmed",
		`=PLUS(a.missing, 1)`:                    "unconfirmed",
		`=RESOURCE.absent`:                       "there is no RESOURCE.absent",
		`=JWT_SIGN(a, "key", "EdDSA")`:           "unknown algorithm",
		`{{ a }}`:                                "Liquid",
		`<<a`:                                    "unclosed",
		"=" + strings.Repeat("(", maxFormula+1):  "at most",
	} {
		if _, err := fill(source, sample); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60s gave %v, want %q", source, err, want)
		}
	}
}

func TestSlugs(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"Within deadline?": "within_deadline", "OCR an Image using OCR.Space": "ocr_an_image_using_ocr_space", "2nd try": "_2nd_try"} {
		if got := slug(name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestJWTSignAddsNothingOfItsOwn(t *testing.T) {
	t.Parallel()
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	token, err := fill(`=JWT_SIGN(OBJECT("version", 1), key, "ES256", OBJECT("kid", "k"))`, Object{"key": string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))})
	if err != nil {
		t.Fatal(err)
	}
	signed, err := jose.ParseSignedCompact(text(token), []jose.SignatureAlgorithm{jose.ES256})
	if err != nil {
		t.Fatal(err)
	}
	claims, err := signed.Verify(&key.PublicKey)
	if header := signed.Signatures[0].Header; err != nil || string(claims) != `{"version":1}` || header.KeyID != "k" || len(header.ExtraHeaders) > 0 {
		t.Errorf("claims %s, header %+v, %v", claims, header, err)
	}
}

// written draws a value, and one of the many formulas that mean it.
func written(t *rapid.T, depth int) (string, any) {
	switch choice := rapid.IntRange(0, min(7, 2+3*depth)).Draw(t, "choice"); choice {
	case 0:
		n := rapid.IntRange(-999, 999).Draw(t, "number")
		return fmt.Sprint(n), float64(n)
	case 1:
		s := rapid.StringMatching(`[a-zA-Zé(),:'<>= \[\]-]{0,8}|NULL`).Draw(t, "text")
		return `"` + s + `"`, s
	case 2:
		return "a.list[0]", 1.0
	default:
		first, a := written(t, depth-1)
		second, b := written(t, depth-1)
		forms := []string{"[%s, %s]", `OBJECT("a", %s, "b", %s)`, "IF(TRUE, (%s), %s)", "IF(NULL,\n%s,%s)", `GET([%s, %s], 1)`}
		return fmt.Sprintf(forms[choice-3], first, second), []any{[]any{a, b}, Object{"a": a, "b": b}, a, b, b}[choice-3]
	}
}

func TestAnyValueSurvivesBeingWrittenAsAFormula(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "1")
	}
	rapid.Check(t, func(t *rapid.T) {
		source, want := written(t, 4)
		if got, err := fill("="+source, sample); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s is %s (%v), want %s", source, toJSON(got), err, toJSON(want))
		}
	})
}

func FuzzAFormulaNeverPanicsAndMeansOneThing(f *testing.F) {
	for _, seed := range []string{`=IF(a.list[0] >= 1, "x", NULL)`, `<<DATE(NOW(), "%s")>> <<-1>>`, `=DATE_DIFF(1, 2, absolute: FALSE)`, `=SWITCH([], [], 1, 2)`, "=" + strings.Repeat("IF([(", 200)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		first, errFirst := fill(source, sample)
		again, errAgain := fill(source, sample)
		if (errFirst == nil) != (errAgain == nil) || toJSON(first) != toJSON(again) {
			t.Errorf("%v (%v), then %v (%v)", first, errFirst, again, errAgain)
		}
	})
}
