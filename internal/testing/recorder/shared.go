package recorder

import (
	"context"
	"fmt"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"
	"google.golang.org/grpc"
	"google.golang.org/grpc/stats"
)

// ServeShared serves the provider in this process until ctx ends, and returns the
// environment entry that makes OpenTofu use it without installing or starting anything.
// Each connection has its own configuration, in which dir must be set.
// Set TF_LOG_SDK=off first, or it writes trace logs.
func ServeShared(ctx context.Context) string {
	ready := make(chan *plugin.ReattachConfig)
	go plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: plugin.HandshakeConfig{ProtocolVersion: 6},
		Plugins: plugin.PluginSet{"provider": &tf6server.GRPCProviderPlugin{
			Name: Source, GRPCProvider: providerserver.NewProtocol6(New()),
		}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.StatsHandler(connectionTagger{}))...)
		},
		Logger: hclog.NewNullLogger(),
		Test:   &plugin.ServeTestConfig{Context: ctx, ReattachConfigCh: ready},
	})
	server := <-ready
	return fmt.Sprintf(`TF_REATTACH_PROVIDERS={%q:{"Protocol":"grpc","ProtocolVersion":6,"Pid":%d,"Test":true,"Addr":{"Network":%q,"String":%q}}}`,
		Source, server.Pid, server.Addr.Network(), server.Addr.String())
}

type connectionKey struct{}

// connectionTagger gives the calls of each connection a value of their own under connectionKey.
type connectionTagger struct{}

func (connectionTagger) TagConn(ctx context.Context, connection *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, connectionKey{}, connection)
}

func (connectionTagger) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (connectionTagger) HandleConn(context.Context, stats.ConnStats)                     {}
func (connectionTagger) HandleRPC(context.Context, stats.RPCStats)                       {}
