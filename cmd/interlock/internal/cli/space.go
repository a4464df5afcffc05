package cli

import "context"

type spaceCommand struct {
	Client
	List   spaceList   `cmd:"" help:"List spaces."`
	Create spaceCreate `cmd:"" help:"Add a space. It admits nothing until it has an active bundle."`
}

var spaceView = view{
	selection: "id name createdAt",
	columns:   []column{{"Name", "name"}, {"Created", "createdAt"}, {"ID", "id"}},
}

type spaceList struct{}

func (spaceList) Run(ctx context.Context, c *Client) error {
	return c.list(ctx, spaceView, "spaces", 0)
}

type spaceCreate struct {
	Name string `arg:"" help:"Its name, which never changes."`
}

func (s spaceCreate) Run(ctx context.Context, c *Client) error {
	return c.change(ctx, spaceView, "createSpace", arg{"name", "String!", s.Name})
}
