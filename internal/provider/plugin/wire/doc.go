// Package wire holds the protobuf messages of the provider protocols.
package wire

// This needs protoc and protoc-gen-go on the PATH.
//go:generate protoc --go_out=. --go_opt=paths=source_relative corbel_provider.proto
