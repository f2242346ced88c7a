package calls

import (
	"context"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/diag"
	"github.com/corbel-iac/corbel/internal/marks"
	"github.com/corbel-iac/corbel/internal/provider"
	"github.com/corbel-iac/corbel/internal/provider/objchange"
	"github.com/corbel-iac/corbel/runtime/internal/engine/fake"
	"github.com/corbel-iac/corbel/runtime/internal/state"
)

// Upgrade decodes a stored object with today's schema. The provider need not be configured.
func (s *Subject) Upgrade(ctx context.Context, stored *state.Object) (provider.Object, bool) {
	if version := int64(stored.SchemaVersion); version > s.Schema.Version {
		return provider.Object{}, s.OK(diag.Errorf(diag.Pos{},
			"the object was stored with version %d of its schema, but provider %s knows only up to %d", version, s.Provider.Addr, s.Schema.Version).
			Mend("A newer version of the provider wrote it. Allow that version, and run: init --upgrade"))
	}
	value, problems := s.Client.UpgradeState(ctx, StoredAs(s.TypeName(), stored))
	if !s.Answered(ctx, problems) {
		return provider.Object{}, false
	}
	if value.IsNull() {
		return provider.Object{}, s.Bug("upgraded the stored object to nothing")
	}
	identity, ok := s.upgradeIdentity(ctx, stored)
	object, valid := s.Accept(provider.Object{State: value, Identity: identity, Private: stored.Private})
	return object, ok && valid
}

// StoredAs hands a stored object to a provider.
func StoredAs(typeName string, stored *state.Object) provider.UpgradeRequest {
	return provider.UpgradeRequest{
		TypeName: typeName, Version: int64(stored.SchemaVersion), JSON: stored.Attributes, Flatmap: stored.FlatAttributes,
	}
}

func (s *Subject) upgradeIdentity(ctx context.Context, stored *state.Object) (cty.Value, bool) {
	version := int64(stored.IdentitySchemaVersion)
	if len(stored.Identity) == 0 || s.Schema.Identity == nil {
		return cty.NilVal, true
	}
	if version == s.Schema.IdentityVersion {
		if identity, err := ctyjson.Unmarshal(stored.Identity, s.Schema.Identity.Type()); err == nil {
			return identity, true
		}
	}
	identity, problems := s.Client.UpgradeIdentity(ctx, provider.UpgradeRequest{TypeName: s.TypeName(), Version: version, JSON: stored.Identity})
	return identity, s.Answered(ctx, problems)
}

// Read refreshes an object. Its state is null if it is gone.
func (s *Subject) Read(ctx context.Context, current provider.Object) (provider.Object, bool) {
	object, problems := s.Client.Read(ctx, s.TypeName(), current)
	if !s.Answered(ctx, problems) {
		return provider.Object{}, false
	}
	return s.Accept(object)
}

// Accept checks and normalises an object that a provider upgraded, read, imported or moved.
func (s *Subject) Accept(object provider.Object) (provider.Object, bool) {
	if !object.State.IsWhollyKnown() {
		return object, s.Bug("returned unknown values for an object that exists")
	}
	object.State = objchange.Normalize(s.Schema.Block, object.State)
	return object, s.Behaved(objchange.CheckWriteOnly(s.Schema.Block, object.State)...)
}

// ReadData reads a data source whose configuration is wholly known. It returns the marked value and what to store.
func (s *Subject) ReadData(ctx context.Context, c Configuration) (cty.Value, *state.Object, bool) {
	var value cty.Value
	var problems diag.List
	if s.Provider.Addr.Source == addrs.BuiltIn && !fake.Is(s.Client) {
		value, problems = s.readStack(ctx, c.Value)
	} else {
		value, problems = fake.At(s.Client, s.Addr.Instance).ReadDataSource(ctx, s.TypeName(), c.Value)
	}
	switch {
	case !s.Answered(ctx, problems):
		return cty.NilVal, nil, false
	case value.IsNull() || !value.IsWhollyKnown():
		return cty.NilVal, nil, s.Bug("read a data source as null or unknown")
	}
	bare, own := objchange.Split(value)
	s.echoes = append(s.echoes, own[marks.Echo]...)
	marked := s.Mark(bare, append(own[marks.Sensitive], c.Sensitive...))
	s.job.Report.Conceal(marked)
	stored, ok := s.Encode(nil, provider.Object{State: bare}, marked)
	return marked, stored, ok
}
