package plugin

import (
	"context"
	"errors"
	"io"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc"

	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/plugin/wire"
)

var listResource = named("ListResource")

func (c *client) List(ctx context.Context, request provider.ListRequest, each func(provider.Listed) bool) diag.List {
	query := c.about(c.schema.Lists, "listing", request.TypeName)
	if isNull(request.Config) {
		request.Config = query.schema.Block.Empty()
	}
	call := &wire.ListCall{
		TypeName: request.TypeName, Config: query.encode(request.Config), IncludeObjects: request.WithState, Limit: int64(request.Limit),
	}
	if query.problems.HasErrors() {
		return query.problems
	}
	x := c.about(c.schema.Resources, "listing", request.TypeName)
	left := request.Limit
	err := c.events(ctx, call, func(event *wire.ListEvent) bool {
		x.problems = append(x.problems, decodeDiagnostics(event.Diagnostics)...)
		listed := provider.Listed{Name: event.DisplayName, Identity: x.decodeIdentity(event.Identity), State: x.decode(event.State)}
		switch {
		case x.problems.HasErrors():
			return false
		case listed.Identity.Type() == cty.NilType: // The event only carries warnings.
			return true
		}
		left--
		return each(listed) && left > 0
	})
	if err != nil {
		return append(x.problems, c.explain(ctx, x.op, err))
	}
	return x.problems
}

// events passes on a list's stream until it ends, or until each declines more.
func (c *connection) events(ctx context.Context, call *wire.ListCall, each func(*wire.ListEvent) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return c.attend(ctx, func() error {
		stream, err := c.channel.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, listResource.in(c.protocol))
		if err != nil {
			return err
		}
		// At the end of the stream, receiving tells why.
		if err := stream.SendMsg(call); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for {
			var event wire.ListEvent
			switch err := stream.RecvMsg(&event); {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil || !each(&event):
				return err
			}
		}
	})
}
