package export

import (
	"slices"
	"strings"

	"github.com/corbel-iac/corbel/internal/addrs"
	"github.com/corbel-iac/corbel/internal/export/syntax"
	"github.com/corbel-iac/corbel/internal/program"
)

func (w *writer) resourceBlock(page *syntax.Page, m *module, r *program.Resource) {
	kind := "resource"
	if r.Addr.Mode != addrs.Managed {
		kind = r.Addr.Mode.String()
	}
	s := w.scope(m, r.Addr.String())
	s.reading = r.Addr.Mode != addrs.Managed
	page.Block(kind, []string{r.Addr.Type, r.Addr.Name}, func() {
		implied, _, _ := strings.Cut(r.Addr.Type, "_")
		if name := m.providers.name(r.Provider); name != implied {
			page.Attribute("provider", syntax.Raw(name))
		}
		s.attribute(page, "for_each", r.ForEach)
		s.attribute(page, "count", r.Count)
		page.Gap()
		if r.Remote != nil {
			writeRemoteState(page, r.Remote)
		}
		s.outerBody(page, r.Body, resourceKeywords)
		s.lifecycle(page, r.Lifecycle)
		dependencies := r.DependsOn
		if r.Addr.Mode != addrs.Managed {
			// A data source waits for the resources that it refers to directly, which a variable would hide.
			dependencies = slices.Concat(dependencies, s.foreignResources)
		}
		writeDependsOn(page, w.dependencies(m, dependencies))
	})
}

func writeRemoteState(page *syntax.Page, remote *program.RemoteState) {
	kind, arguments := remote.Backend.Block()
	page.Attribute("backend", syntax.String(kind))
	if remote.Workspace != "" {
		page.Attribute("workspace", syntax.String(remote.Workspace))
	}
	members := make([]syntax.Member, len(arguments))
	for i, argument := range arguments {
		members[i] = syntax.Member{Key: syntax.Key(argument.Name), Value: backendValue(argument)}
	}
	page.Attribute("config", syntax.Object(members...))
}

func backendValue(argument program.BackendArgument) syntax.Expr {
	if argument.Exported != nil {
		return syntax.Value(argument.Exported())
	}
	return syntax.Value(argument.Value)
}

func (s *scope) lifecycle(page *syntax.Page, l program.Lifecycle) {
	entries := len(l.IgnoreChanges) + len(l.ReplaceTriggeredBy) + len(l.Preconditions) + len(l.Postconditions)
	if entries == 0 && !l.CreateBeforeDestroy && !l.PreventDestroy && !l.IgnoreAllChanges {
		return
	}
	var ignored, triggers []syntax.Expr
	for _, path := range l.IgnoreChanges {
		ignored = append(ignored, syntax.Path("", path))
	}
	for _, trigger := range l.ReplaceTriggeredBy {
		instance := s.withKey(syntax.Raw(trigger.Target.Resource.Local()+trigger.Target.Key.String()), trigger.Key)
		triggers = append(triggers, syntax.Path(instance.String(), trigger.Path))
	}
	page.Block("lifecycle", nil, func() {
		writeFlag(page, "create_before_destroy", l.CreateBeforeDestroy)
		writeFlag(page, "prevent_destroy", l.PreventDestroy)
		if l.IgnoreAllChanges {
			page.Attribute("ignore_changes", syntax.Raw("all"))
		} else if len(ignored) > 0 {
			page.Attribute("ignore_changes", syntax.List(ignored...))
		}
		if len(triggers) > 0 {
			page.Attribute("replace_triggered_by", syntax.List(triggers...))
		}
		s.conditions(page, "precondition", l.Preconditions)
		s.conditions(page, "postcondition", l.Postconditions)
	})
}

func (s *scope) conditions(page *syntax.Page, kind string, conditions []program.Condition) {
	for _, condition := range conditions {
		page.Block(kind, nil, func() {
			page.Attribute("condition", s.spellAt(kind, condition.Holds))
			page.Attribute("error_message", s.spellAt(kind, condition.Message))
		})
	}
}

func writeFlag(page *syntax.Page, name string, set bool) {
	if set {
		page.Attribute(name, syntax.Raw("true"))
	}
}
