package notifiers

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail"

	"interlock/server/fault"
	"interlock/server/notices"
	"interlock/server/wire"
)

type emailSettings struct {
	Server   string `json:"server"` // host:port
	From     string `json:"from"`
	TLS      string `json:"tls"`
	Username string `json:"username"`
}

type emailSecrets struct {
	Password string `json:"password"`
}

// email is an SMTP server that relays.
type email struct {
	host, from  string
	implicitTLS bool
	options     []mail.Option
}

func newEmail(settings emailSettings, secrets emailSecrets) (notices.Notifier, error) {
	host, portText, _ := net.SplitHostPort(settings.Server)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil || port == 0 || host == "" || strings.ContainsAny(host, "/@ ") {
		return nil, fault.Invalid("settings.server", "must be a host and a port, such as smtp.example.com:587")
	}
	implicit, policy, err := encryption(settings.TLS, host, port)
	if err := cmp.Or(wire.Line("settings.server", host, 253), wire.MailAddress("settings.from", settings.From), wire.Line("settings.username", settings.Username, 254), err); err != nil {
		return nil, err
	}
	e := email{host, settings.From, implicit, []mail.Option{mail.WithTLSPolicy(policy), mail.WithPort(int(port)), mail.WithoutNoop(), mail.WithoutRset()}}
	switch {
	case settings.Username == "" && secrets.Password != "":
		return nil, fault.Invalid("settings.username", "is required with a password")
	case settings.Username != "" && secrets.Password == "":
		return nil, fault.Invalid("secrets.password", "is required with a user name")
	case settings.Username != "":
		e.options = append(e.options, mail.WithUsername(settings.Username), mail.WithPassword(secrets.Password),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin))
	}
	return e, nil
}

// encryption never lets mail leave this machine in the clear.
func encryption(mode, host string, port uint64) (implicit bool, starttls mail.TLSPolicy, err error) {
	switch local := wire.Loopback(host); {
	case mode == "implicit", mode == "" && port == 465:
		return true, mail.NoTLS, nil
	case mode == "starttls", mode == "" && !local:
		return false, mail.TLSMandatory, nil
	case mode == "", mode == "none" && local:
		return false, mail.NoTLS, nil
	default:
		return false, mail.TLSMandatory, fault.Invalid("settings.tls", "must be starttls or implicit; or none, if the server is loopback")
	}
}

func (e email) Send(ctx context.Context, m *notices.Message) error {
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := cmp.Or(letter.FromFormat("Interlock", e.from), letter.To(m.To)); err != nil {
		return &notices.Refusal{Cause: err.Error(), Final: true}
	}
	letter.Subject(m.Title)
	letter.SetMessageIDWithValue(m.ID.String() + e.from[strings.LastIndex(e.from, "@"):])
	letter.SetGenHeader("Auto-Submitted", "auto-generated")
	letter.SetBodyString(mail.TypeTextPlain, m.Title+"\n\n"+linkLabel+":\n"+m.Link+"\n\n"+details(m)+"\n")

	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	client, err := mail.NewClient(e.host, append(e.options, mail.WithDialContextFunc(e.dialer(ctx)))...)
	if err != nil {
		return err
	}
	err = client.DialAndSendWithContext(ctx, letter)
	if letter.IsDelivered() {
		return nil // A fault in saying goodbye is no reason to send it twice.
	}
	if refused, ok := errors.AsType[*mail.SendError](err); ok && refused.ErrorCode() >= 500 {
		return &notices.Refusal{Cause: err.Error(), Final: true}
	}
	return err
}

// dialer ties the connection to the whole send. The library heeds a context only while it dials.
func (e email) dialer(send context.Context) mail.DialContextFunc {
	dial := new(net.Dialer).DialContext
	if e.implicitTLS {
		dial = new(tls.Dialer).DialContext
	}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err == nil {
			context.AfterFunc(send, func() { _ = conn.Close() })
		}
		return conn, err
	}
}
