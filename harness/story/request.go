package story

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	mostRetries = 25
	maxAnswer   = 4 << 20
)

// A new connection for each call means that net/http never resends one.
var transport = &http.Transport{DialContext: dialLoopback, DisableKeepAlives: true}

// dialLoopback asks no resolver: every name fails to resolve, and so does any address but loopback.
func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if to, err := netip.ParseAddrPort(address); err != nil || !to.Addr().IsLoopback() {
		return nil, &net.DNSError{Err: "no such host", Name: address, IsNotFound: true}
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

var statusRange = regexp.MustCompile(`^(\d{1,3})(?:-(\d{3}))?$`)

func checkRequest(options Object) error {
	retries, err := numberOr(options["retries"], 0)
	statuses, listed := options["retry_on_status"].([]any)
	switch {
	case err != nil || retries < 0 || retries > mostRetries:
		return fmt.Errorf("retries must be from 0 to %d", mostRetries)
	case !listed && options["retry_on_status"] != nil, slices.ContainsFunc(statuses, func(s any) bool { return !statusRange.MatchString(text(s)) }):
		return errors.New("retry_on_status must be a list of codes and ranges")
	case !slices.Contains([]string{"", "post", "put", "patch", "delete", "get"}, text(options["method"])):
		return fmt.Errorf("unknown method %s", toJSON(options["method"]))
	case options["method"] == "get" && options["payload"] != nil:
		return errors.New("a payload with get is not supported")
	case !slices.Contains([]string{"", "json", "application_json"}, text(options["content_type"])):
		return fmt.Errorf("content_type %s is not supported", toJSON(options["content_type"]))
	}
	return nil
}

func retried(options Object, status int) bool {
	statuses, _ := options["retry_on_status"].([]any)
	return slices.ContainsFunc(statuses, func(s any) bool {
		bounds := statusRange.FindStringSubmatch(text(s))
		from, _ := strconv.Atoi(bounds[1])
		to, _ := strconv.Atoi(cmp.Or(bounds[2], bounds[1]))
		return from <= status && status <= to
	})
}

func request(ctx context.Context, r *runner, options Object) (emission, error) {
	retries, _ := numberOr(options["retries"], mostRetries) // checked on loading
	for tries, pause := 0, 5*time.Second; ; tries, pause = tries+1, min(2*pause, 10*time.Minute) {
		status, event, err := send(ctx, options)
		if err != nil {
			return emission{}, err
		}
		if retried(options, status) {
			if tries < int(retries) {
				if err := r.wait(ctx, pause); err != nil {
					return emission{}, err
				}
				continue
			}
			// Tines may leave the status out of this event, so a story must do without.
			event = Object{"retries_exhausted": true}
		}
		if status == 0 && !on(options["emit_failure_event"]) {
			return emission{}, nil
		}
		return emit(event), nil
	}
}

// send makes one call. Status 0 is no answer; an error is the story's own fault.
func send(ctx context.Context, options Object) (status int, event Object, err error) {
	timeout, err := numberOr(options["timeout"], 30)
	if err != nil {
		return 0, nil, fmt.Errorf("timeout: %w", err)
	}
	call, err := build(ctx, options)
	if err != nil {
		return 0, nil, err
	}
	client := http.Client{Transport: transport, Timeout: duration(timeout)}
	if on(options["disable_redirect_follow"]) {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	var body []byte
	response, err := client.Do(call)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	}
	if err != nil {
		return 0, Object{"status": 0.0}, ctx.Err()
	}
	headers := Object{}
	for name := range response.Header {
		headers[strings.ToLower(name)] = response.Header.Get(name)
	}
	event = Object{"status": float64(response.StatusCode), "headers": headers, "body": string(body)}
	if strings.Contains(response.Header.Get("Content-Type"), "json") {
		event["body"] = jsonOrText(body)
	}
	return response.StatusCode, event, nil
}

func build(ctx context.Context, options Object) (*http.Request, error) {
	method := strings.ToUpper(cmp.Or(text(options["method"]), "post"))
	call, err := http.NewRequestWithContext(ctx, method, text(options["url"]), strings.NewReader(text(options["payload"])))
	if err != nil {
		return nil, err
	}
	if call.URL.Scheme != "http" && call.URL.Scheme != "https" {
		return nil, errors.New("url needs a scheme")
	}
	if options["content_type"] != nil {
		call.Header.Set("Content-Type", "application/json; charset=utf-8")
	}
	headers, _ := options["headers"].(Object)
	for name, value := range headers {
		call.Header.Set(name, text(value))
	}
	return call, nil
}

func jsonOrText(body []byte) (value any) {
	if json.Unmarshal(body, &value) != nil {
		return string(body)
	}
	return value
}
