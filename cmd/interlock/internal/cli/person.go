package cli

import (
	"context"
	"errors"
	"strings"
)

type personCommand struct {
	Client
	List          personList          `cmd:"" help:"List people."`
	Show          personShow          `cmd:"" help:"Show one person."`
	Create        personCreate        `cmd:"" help:"Add a person."`
	Update        personUpdate        `cmd:"" help:"Change a person's name or authority."`
	ResetPassword personResetPassword `cmd:"" help:"Set another person's password, and end their sign-ins."`
	Invite        personInvite        `cmd:"" help:"Make the link with which another person sets their own password."`
	RemoveTotp    personRemoveTotp    `cmd:"" help:"Remove the second factor of a person who has lost it."`
	Remove        personRemove        `cmd:"" help:"End a person's access for good."`
}

var personView = view{
	selection: "id email name roles approverSpaces { id name } approverGroups createdAt",
	columns: []column{
		{"Email", "email"}, {"Name", "name"}, {"Roles", "roles"}, {"Only in", "approverSpaces.name"}, {"Groups", "approverGroups"},
	},
}

type personList struct{}

func (personList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, personView, "people", 0)
}

type personShow struct {
	Person string `arg:"" help:"Their mail address or id."`
}

func (p personShow) Run(ctx context.Context, c *Client) error {
	return c.show(ctx, personView, "person", byID(p.Person))
}

// PersonFlags are what can be set of a person.
type PersonFlags struct {
	Name  *string  `env:"-" help:"What to call them."`
	Role  []string `env:"-" help:"A role: admin, approver or analyst. Repeat for more."`
	Space []string `env:"-" xor:"spaces" help:"A space where they may approve. Repeat for more. With none, they may in all."`
	Group []string `env:"-" xor:"groups" help:"An approver group that they count for. Repeat for more."`
}

func (f PersonFlags) roles() (roles []string, err error) {
	for _, role := range f.Role {
		switch role = strings.ToUpper(role); role {
		case "APPROVER":
			roles = append(roles, "HUMAN_APPROVER")
		case "ADMIN", "HUMAN_APPROVER", "ANALYST":
			roles = append(roles, role)
		default:
			return nil, errors.New("--role must be admin, approver or analyst")
		}
	}
	return roles, nil
}

// PasswordFlags say where a password comes from.
type PasswordFlags struct {
	PasswordFile string `env:"-" placeholder:"FILE" help:"File that holds the password; - is standard input. Otherwise it is read from INTERLOCK_PASSWORD."`
}

func (f PasswordFlags) password(term *Terminal) (string, error) {
	return term.secret(f.PasswordFile, "INTERLOCK_PASSWORD")
}

type personCreate struct {
	Email string `arg:"" help:"The address that they will sign in with."`
	PersonFlags
	PasswordFlags
}

func (p personCreate) Run(ctx context.Context, c *Client) error {
	roles, err := p.roles()
	if err != nil {
		return err
	}
	if roles == nil {
		return errors.New("give at least one --role: admin, approver or analyst")
	}
	password, err := p.password(c.term)
	if err != nil {
		return err
	}
	input := object{"email": p.Email, "name": p.Name, "password": password, "roles": roles, "approverSpaces": p.Space, "approverGroups": p.Group}
	err = c.change(ctx, personView, "createPerson", arg{"input", "NewPersonInput!", input})
	if err == nil && password == "" {
		c.term.notef("They have no password yet. Make them a link with: interlock person invite %s", p.Email)
	}
	return err
}

type personUpdate struct {
	Person string `arg:"" help:"Their mail address or id."`
	PersonFlags
	AllSpaces bool `env:"-" xor:"spaces" help:"Let them approve in every space."`
	NoGroups  bool `env:"-" xor:"groups" help:"Take them out of every approver group."`
}

func (p personUpdate) Run(ctx context.Context, c *Client) error {
	roles, err := p.roles()
	if err != nil {
		return err
	}
	input := object{"name": p.Name, "roles": roles, "approverSpaces": orNone(p.Space, p.AllSpaces), "approverGroups": orNone(p.Group, p.NoGroups)}
	return c.change(ctx, personView, "updatePerson", byID(p.Person), arg{"input", "PersonInput!", input})
}

type personResetPassword struct {
	Person string `arg:"" help:"Their mail address or id."`
	PasswordFlags
}

func (p personResetPassword) Run(ctx context.Context, c *Client) error {
	password, err := p.password(c.term)
	if err != nil {
		return err
	}
	if password == "" {
		return errors.New("no password: give --password-file, or set INTERLOCK_PASSWORD")
	}
	return c.change(ctx, personView, "resetPassword", byID(p.Person), arg{"password", "String!", password})
}

type personInvite personShow

func (p personInvite) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, view{selection: "url expiresAt", columns: []column{{"Link", "url"}, {"Expires", "expiresAt"}}}, "createPasswordLink", byID(p.Person))
}

type personRemoveTotp personShow

func (p personRemoveTotp) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, personView, "removeTotp", byID(p.Person))
}

type personRemove personShow

func (p personRemove) Run(ctx context.Context, c *Client) error {
	removed := view{selection: personView.selection, columns: []column{{"Removed", "email"}}}
	return c.change(ctx, removed, "removePerson", byID(p.Person))
}
