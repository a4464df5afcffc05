package demo

import "context"

func (s *seeder) activateBundle(context.Context) error { return nil }
