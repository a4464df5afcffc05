package notifiers

import (
	"context"

	"interlock/server/notices"
)

// teams is a Workflows webhook.
type teams secretURL

func newTeams(_ struct{}, secrets secretURL) (notices.Notifier, error) {
	return teams(secrets), checkURL("secrets.url", secrets.URL)
}

// Send writes in text runs, since a TextBlock and a FactSet render Markdown and have no escape.
func (t teams) Send(ctx context.Context, m *notices.Message) error {
	run := func(text, weight string) object { return object{"type": "TextRun", "text": text, "weight": weight} }
	paragraph := func(runs ...object) object { return object{"type": "RichTextBlock", "inlines": runs} }
	body := []object{paragraph(run(m.Title, "Bolder"))}
	if m.Text != "" {
		body = append(body, paragraph(run(m.Text, "Default")))
	}
	for _, f := range m.Fields {
		body = append(body, paragraph(run(f.Name+": ", "Bolder"), run(f.Value, "Default")))
	}
	card := object{
		"type": "AdaptiveCard", "version": "1.2", "body": body,
		"actions": []object{{"type": "Action.OpenUrl", "title": linkLabel, "url": m.Link}},
	}
	return postJSON(ctx, t.URL, object{
		"type": "message", "attachments": []object{{"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": nil, "content": card}},
	})
}
