package graph

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"interlock/db"
	"interlock/graph/generated"
	"interlock/graph/model"
	"interlock/server/notices"
)

func (r *channelResolver) Settings(ctx context.Context, obj *db.Channel) (jsontext.Value, error) {
	return obj.Settings, nil
}

func (r *channelResolver) Topics(ctx context.Context, obj *db.Channel) ([]notices.Topic, error) {
	topics := make([]notices.Topic, len(obj.Topics))
	for i, topic := range obj.Topics {
		topics[i] = notices.Topic(topic)
	}
	return topics, nil
}

func (r *channelResolver) Spaces(ctx context.Context, obj *db.Channel) ([]string, error) {
	return r.read().ChannelSpaceNames(ctx, obj.SpaceIds)
}

func (r *channelResolver) Failing(ctx context.Context, obj *db.Channel) (int, error) {
	n, err := r.read().DeliveryCountFailing(ctx, obj.ID)
	return int(n), err
}

func (r *mutationResolver) CreateChannel(ctx context.Context, name string, kind string, input notices.Change) (*db.Channel, error) {
	return result(r.Notices.Create(ctx, caller(ctx), name, kind, input))
}

func (r *mutationResolver) UpdateChannel(ctx context.Context, id string, input notices.Change) (*db.Channel, error) {
	return result(r.Notices.Update(ctx, caller(ctx), id, input))
}

func (r *mutationResolver) RemoveChannel(ctx context.Context, id string) (*db.Channel, error) {
	return result(r.Notices.Remove(ctx, caller(ctx), id))
}

func (r *mutationResolver) TestChannel(ctx context.Context, id string) (*model.ChannelTest, error) {
	problem, err := r.Notices.Test(ctx, caller(ctx), id)
	return result(model.ChannelTest{Problem: problem}, err)
}

func (r *mutationResolver) RetryDeliveries(ctx context.Context, channel string) (*db.Channel, error) {
	return result(r.Notices.Retry(ctx, caller(ctx), channel))
}

func (r *mutationResolver) DismissDeliveries(ctx context.Context, channel string) (*db.Channel, error) {
	return result(r.Notices.Dismiss(ctx, caller(ctx), channel))
}

func (r *queryResolver) Channels(ctx context.Context, first int, after *string) (*model.Connection[db.Channel], error) {
	return page(first, after, func(c db.Channel) string { return c.Name }, func(after string, size int32) ([]db.Channel, error) {
		return r.read().ChannelPage(ctx, caller(ctx).TenantID, after, size)
	})
}

func (r *queryResolver) Channel(ctx context.Context, id string) (*db.Channel, error) {
	return result(notices.Find(ctx, r.read(), caller(ctx).TenantID, id))
}

func (r *queryResolver) Deliveries(ctx context.Context, channel string, onlyFailing bool, first int, after *string) (*model.Connection[notices.Delivery], error) {
	c, err := notices.Find(ctx, r.read(), caller(ctx).TenantID, channel)
	if err != nil {
		return nil, err
	}
	return page(first, after, func(d notices.Delivery) *uuid.UUID { return &d.ID }, func(before *uuid.UUID, size int32) ([]notices.Delivery, error) {
		return notices.Deliveries(ctx, r.read(), db.DeliveryPageParams{ChannelID: c.ID, Before: before, OnlyFailing: onlyFailing, Size: size})
	})
}

func (r *Resolver) Channel() generated.ChannelResolver { return &channelResolver{r} }

type channelResolver struct{ *Resolver }
