package standin

import (
	"crypto/rand"
	"crypto/tls"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"regexp"
	"strings"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

var firstLink = regexp.MustCompile(`https?://\S+`)

// Mailbox is an SMTP server on loopback. It wants a password, and knows no address that begins with "nobody".
type Mailbox struct {
	tray
	Address, Password string
	server            *smtp.Server
}

// NewMailbox starts one that offers no TLS.
func NewMailbox() (*Mailbox, error) { return NewTLSMailbox(nil, false) }

// NewTLSMailbox starts one that takes a password only after STARTTLS, or that speaks TLS from the first byte.
func NewTLSMailbox(config *tls.Config, implicit bool) (*Mailbox, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	b := &Mailbox{Address: listener.Addr().String(), Password: rand.Text()}
	b.server = smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &mailSession{box: b}, nil }))
	b.server.TLSConfig, b.server.AllowInsecureAuth = config, config == nil
	if implicit {
		listener = tls.NewListener(listener, config)
	}
	go func() { _ = b.server.Serve(listener) }()
	return b, nil
}

// Close stops it.
func (b *Mailbox) Close() { _ = b.server.Close() }

// Connection returns what a channel needs to reach it.
func (b *Mailbox) Connection() (settings, secrets map[string]string) {
	return map[string]string{"server": b.Address, "from": "interlock@corp.example", "username": "interlock"}, map[string]string{"password": b.Password}
}

type mailSession struct {
	box      *Mailbox
	signedIn bool
	to       []string
}

func (*mailSession) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *mailSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, _, password string) error {
		if s.signedIn = password == s.box.Password; !s.signedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *mailSession) Mail(string, *smtp.MailOptions) error {
	if !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasPrefix(to, "nobody") {
		return &smtp.SMTPError{Code: 550, Message: "No such user"}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *mailSession) Data(r io.Reader) error {
	letter, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(quotedprintable.NewReader(letter.Body))
	if err != nil {
		return err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject"))
	s.box.put(Notice{
		Title: subject, Link: firstLink.FindString(string(body)), Raw: string(body),
		ID: letter.Header.Get("Message-ID"), To: strings.Join(s.to, ","),
	})
	return err
}

func (s *mailSession) Reset()      { s.to = nil }
func (*mailSession) Logout() error { return nil }
