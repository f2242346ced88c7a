package plugin

import (
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func executableHolding(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "provider")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestSweepsNeverOverlapACall(t *testing.T) {
	const framework = "\ndep\tgithub.com/hashicorp/terraform-plugin-framework\tv1.0.0\n"
	for name, test := range map[string]struct {
		modules  string
		slowCall time.Duration
		want     int32
	}{
		"the framework alone":     {framework, 0, 3},
		"a slow call is not held": {framework, time.Hour, 0},
		"mixed with an SDK":       {framework + "dep\tgithub.com/hashicorp/terraform-plugin-sdk/v2\tv2.0.0\n", 0, 0},
		"neither":                 {"#!/bin/sh\n", 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			executable := executableHolding(t, test.modules)
			synctest.Test(t, func(t *testing.T) {
				var running, stops atomic.Int32
				s := newSweeper(executable, func() {
					stops.Add(1)
					time.Sleep(time.Second)
					assert.Zero(t, running.Load())
				})
				call := func(lasting time.Duration) {
					assert.NoError(t, s.around(t.Context(), func() error {
						running.Add(1)
						defer running.Add(-1)
						time.Sleep(lasting)
						return nil
					}))
				}
				go call(test.slowCall)
				var finished atomic.Int32
				for worker := range 10 {
					go func() {
						for range 3*sweepInterval/10 + 10 {
							call(time.Duration(worker+1) * time.Millisecond)
						}
						finished.Add(1)
					}()
				}
				time.Sleep(time.Minute)
				assert.Equal(t, []int32{10, test.want}, []int32{finished.Load(), stops.Load()})
				time.Sleep(test.slowCall)
			})
		})
	}
}

func TestProviderWorksOnAfterASweep(t *testing.T) {
	c := start(t, "six", Options{})
	c.stopIdle()
	_, problems := c.Apply(t.Context(), creation("a"))
	assert.Empty(t, problems)
}

func TestMemoryIsManagedOnlyForKnownProviders(t *testing.T) {
	null := addrs.Source{Host: addrs.TerraformHost, Namespace: "hashicorp", Type: "null"}
	assert.True(t, managesMemory(null, nil))
	assert.False(t, managesMemory(null, []string{"GOGC=100"}))
	for _, other := range []addrs.Source{
		{Namespace: "hashicorp", Type: "aws"},
		{Namespace: "someone", Type: "null"},
		{Host: "example.com", Namespace: "hashicorp", Type: "null"},
	} {
		assert.False(t, managesMemory(other, nil), other)
	}

	c := start(t, "six", Options{Env: []string{"A=b"}})
	assert.Nil(t, c.sweeper)
	assert.NotContains(t, c.process.cmd.Env, lazyCollector)
}
