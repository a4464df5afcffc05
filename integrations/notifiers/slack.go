package notifiers

import (
	"context"
	"strings"

	"interlock/server/notices"
)

var slackEscape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// slack is an incoming webhook.
type slack secretURL

func newSlack(_ struct{}, secrets secretURL) (notices.Notifier, error) {
	return slack(secrets), checkURL("secrets.url", secrets.URL)
}

func (s slack) Send(ctx context.Context, m *notices.Message) error {
	plain := func(text string, most int) object {
		return object{"type": "plain_text", "text": cut(slackEscape(text), most), "emoji": false}
	}
	blocks := []object{{"type": "header", "text": plain(m.Title, 150)}}
	if details := details(m); details != "" {
		blocks = append(blocks, object{"type": "section", "text": plain(details, 3000)})
	}
	blocks = append(blocks, object{"type": "section", "text": object{"type": "mrkdwn", "text": "<" + slackEscape(m.Link) + "|" + linkLabel + ">"}})
	return postJSON(ctx, s.URL, object{"text": slackEscape(m.Title), "mrkdwn": false, "unfurl_links": false, "blocks": blocks})
}
