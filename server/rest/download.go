package rest

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"time"
)

// downloadStall is how long a download may make no progress.
const downloadStall = time.Minute

// stream breaks the connection on failure, so that no client takes a part for the whole.
func stream(serving context.Context, w http.ResponseWriter, r *http.Request, write func(context.Context, io.Writer) error) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	out := download{ctx: ctx, w: w, control: http.NewResponseController(w)}
	defer context.AfterFunc(serving, func() {
		cancel()
		_ = out.control.SetWriteDeadline(time.Now())
	})()
	_ = out.control.Flush() // If the caller has gone, the first write says so.
	if err := write(ctx, out); err != nil {
		slog.WarnContext(ctx, "a download ended early", "request_id", w.Header().Get("X-Request-Id"), "error", err)
		panic(http.ErrAbortHandler)
	}
}

// download is a response that may take any time, as long as it keeps moving.
type download struct {
	ctx     context.Context
	w       io.Writer
	control *http.ResponseController
}

func (d download) Write(p []byte) (int, error) {
	if err := d.control.SetWriteDeadline(time.Now().Add(downloadStall)); err != nil {
		return 0, err
	}
	// This comes second, or the new deadline could undo the one that shutdown set.
	if err := d.ctx.Err(); err != nil {
		return 0, err
	}
	return d.w.Write(p)
}
